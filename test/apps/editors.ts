import "prosemirror-view/style/prosemirror.css";
import "quill/dist/quill.snow.css";
import { basicSetup, EditorView as CodeMirror } from "codemirror";
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView as ProseMirror } from "prosemirror-view";
import Quill from "quill";

document.getElementById("root").innerHTML = `<h2>Letter</h2><div id="quill"><p>Dear all,</p><p>Old news.</p></div>
  <h2>Notes</h2><div id="prose"></div><h2>Code</h2><div id="code"></div>`;

const quill = new Quill("#quill", { theme: "snow", modules: { toolbar: ["bold", "italic"] } });
const doc = schema.node("doc", null, [schema.node("paragraph", null, [schema.text("Old note")])]);
const prose = new ProseMirror(document.getElementById("prose"), {
  state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }),
});
const code = new CodeMirror({
  doc: "let old = 1;\nlet older = 2;",
  extensions: [basicSetup],
  parent: document.getElementById("code"),
});

window.state = {
  get quill() {
    return quill.getText().trimEnd();
  },
  get prose() {
    return prose.state.doc.textBetween(0, prose.state.doc.content.size, "\n");
  },
  get code() {
    return code.state.doc.toString();
  },
};
