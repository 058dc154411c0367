// Starts a page of the published app: at once from the tree that was computed ahead, and then from Python.
function startApp() {
  const { tree, ahead, pages, ...runtime } = JSON.parse(document.getElementById("ahead").textContent);
  const root = new URL(document.baseURI).pathname;
  const query = location.search.replace(/[?&]embed\w*=[^&]*/g, "").replace(/^&/, "?");
  const address = location.pathname.slice(root.length).replace(/\/?(index\.html)?$/, "") + query;
  const notice = document.getElementById("unable");
  const dispatcher = () => window.calibDispatcher?.dispatcher;
  let python, message;
  const renderer = new Renderer(document.getElementById("page"), (_, sent) => ((message = sent), python?.ask()), () => python?.ask());

  const request = () => {
    const { answered: serial, visit, queue } = dispatcher() ?? {};
    return { address, folds: renderer.folds, message: queue?.length ? message : visit && { serial, visit, actions: [] } };
  };
  const mail = (content) => ((window.calibMail ??= []).push(content), window.dispatchEvent(new Event("calib-mail")));
  const unable = (cause) => {
    notice.className = "calib-unable calib-now";
    if (cause) notice.title = cause;
    renderer.root.hidden = true;
    try {
      sessionStorage.setItem("calib-unable", "1");
    } catch {}
  };
  const abandoned = () => {
    for (const section of document.querySelectorAll(".calib-expander")) section.open = false;
    for (const key in renderer.folds) renderer.folds[key] = false;
    const told = element("p", { class: "calib-message calib-error", role: "alert" }, "A computation took too long, and was ended. Nothing that you entered is lost.");
    notice.after(told);
    setTimeout(() => told.remove(), 15000);
  };
  if (location.protocol === "file:") setText(notice.firstChild, "The app cannot run from a disk. It needs a web server.");
  if (!(window.WebAssembly && window.Worker && location.protocol.startsWith("http"))) return unable();
  notice.className = "calib-unable calib-not";
  // The root is the page's base, so a link within the page would leave it. A link to another page needs no new start.
  document.addEventListener("click", (event) => {
    const href = event.target.closest("a[href]:not([target])")?.getAttribute("href") ?? "";
    const action = href.startsWith("./") && opening(href.slice(2).split("#")[0]);
    if (event.ctrlKey || event.metaKey || event.shiftKey || !(href.startsWith("#") || pages.includes(action.page))) return;
    event.preventDefault();
    action ? dispatcher().act(action) : document.getElementById(href.slice(1))?.scrollIntoView();
  });
  if (address in ahead) fetch(ahead[address]).then((reply) => reply.json()).then((first) => renderer.tree ?? renderer.show(first), () => {});
  if (!query) renderer.show(tree);
  else renderer.root.append(element("p", {}, "This view is computed in your browser, as soon as Python has started."));
  const replies = { tree: (text) => renderer.show(JSON.parse(text)), slide: (text) => mail(JSON.parse(text)), frames: mail, unable, abandoned };
  // The first curves have the processor before Python does.
  const began = performance.now();
  const startPython = () => {
    if (document.querySelector(".calib-panel") && !document.querySelector(".calib-plot path") && performance.now() < began + 1500) return setTimeout(startPython, 20);
    python = new Python(runtime, request, replies);
    return python.ask();
  };
  setTimeout(startPython);
}

function opening(address) {
  const [page, value = ""] = address.split(/\/?(?:\?|$)/);
  return { page, name: "open", value };
}

startTheme();
startApp();
