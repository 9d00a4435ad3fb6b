import "codemirror5/lib/codemirror.css";
import ace from "ace-builds";
import CodeMirror from "codemirror5";

document.getElementById("root").innerHTML = `<label for="query">Query</label><textarea id="query">select old</textarea>
  <div id="ace" style="height:200px">old line</div>`;

const mirror = CodeMirror.fromTextArea(document.getElementById("query"), { lineNumbers: true });
const editor = ace.edit("ace");

window.state = {
  get mirror() {
    return mirror.getValue();
  },
  get ace() {
    return editor.getValue();
  },
};
