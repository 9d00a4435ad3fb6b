import { editor } from "monaco-editor";

const root = document.getElementById("root");
root.style.height = "300px";
const monaco = editor.create(root, { value: "let old = 1;\nlet older = 2;", language: "plaintext" });

window.state = {
  get code() {
    return monaco.getValue();
  },
};
