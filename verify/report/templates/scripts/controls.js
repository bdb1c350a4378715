// Tracing in a graph, the buttons that copy and download, and unfolding for print.

function trace(graph, node) {
  const edges = [...graph.querySelectorAll(".edge")];
  const traced = new Set();
  for (const [from, to] of node ? [["used", "user"], ["user", "used"]] : []) {
    const reached = new Set([node.dataset.claim]);
    for (const id of reached) {
      traced.add(id);
      for (const edge of edges.filter(edge => edge.dataset[from] === id)) {
        traced.add(edge);
        reached.add(edge.dataset[to]);
      }
    }
  }
  graph.classList.toggle("tracing", Boolean(node));
  for (const part of graph.querySelectorAll("a, .edge")) {
    part.classList.toggle("traced", traced.has(part.dataset.claim ?? part));
  }
}

for (const graph of document.querySelectorAll(".graph")) {
  let shown = null;
  const show = node => node === shown || trace(graph, shown = node);
  const focused = () => graph.querySelector("a:focus");
  // A scroll under a resting pointer fires mouseover too, but no mousemove.
  for (const type of ["mousemove", "focusin"]) graph.addEventListener(type, event => show(event.target.closest("a") ?? focused()));
  graph.addEventListener("mouseleave", () => show(focused()));
  graph.addEventListener("focusout", () => show(null));
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A browser may keep the clipboard from a page that is a file, or is served without TLS.
    const put = event => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", put);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", put);
    return isCopied;
  }
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  const source = button.dataset.copy ? document.getElementById(button.dataset.copy) : button.previousElementSibling;
  button.addEventListener("click", async () => {
    button.textContent = await copy(source.textContent) ? "Copied" : "Could not copy";
    setTimeout(() => { button.textContent = label; }, 1500);
  });
}

for (const button of document.querySelectorAll("[data-download]")) {
  button.addEventListener("click", () => {
    const file = new Blob([document.getElementById(button.dataset.download).textContent], {type: "text/x-python"});
    Object.assign(document.createElement("a"), {href: URL.createObjectURL(file), download: button.dataset.file}).click();
  });
}

let closed = [];
addEventListener("beforeprint", () => {
  closed.push(...document.querySelectorAll("details:not([open], .script, .method)"));
  for (const details of closed) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of closed) details.open = false;
  closed = [];
});
