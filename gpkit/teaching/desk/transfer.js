// Uploads go piece by piece, because Jupyter silently drops a message of over 10 MB.

const PIECE = 4_000_000;

function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    if (message.kind !== "download") return;
    const href = URL.createObjectURL(new Blob(buffers));
    // A host such as VS Code saves the file when it hears the click, so the link must be in the page.
    const link = Object.assign(document.createElement("a"), { href, download: message.name, hidden: true });
    document.body.appendChild(link).click();
    link.remove();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function render({ model, el }) {
  const add = (tag, properties) => el.appendChild(Object.assign(document.createElement(tag), properties));
  const chooser = add("input", { type: "file", hidden: true });
  add("button", {
    className: "jupyter-widgets jupyter-button widget-button mod-primary",
    textContent: model.get("label"),
    onclick: () => chooser.click(),
  });

  let file;
  async function sendFrom(start) {
    const piece = await file.slice(start, start + PIECE).arrayBuffer();
    model.send({ name: file.name, size: file.size, start }, undefined, [piece]);
  }
  chooser.onchange = () => {
    [file] = chooser.files;
    chooser.value = ""; // so that the same file can be chosen again after an edit
    if (file) sendFrom(0);
  };
  model.on("msg:custom", (message) => {
    if (message.kind === "more" && message.name === file?.name && message.size === file.size) sendFrom(message.start);
  });
}

export default { initialize, render };
