// Runs Python, away from the page. Between any two steps of a run, a newer request takes over.
const waiting = [];
let wake = () => {};
self.onmessage = ({ data }) => (waiting.push(data), wake());
const nextMessage = async () => (waiting.length || (await new Promise((come) => (wake = come))), waiting.shift());

// Unlike a timer, this is not slowed down when it repeats.
const { port1, port2 } = new MessageChannel();
const letMessagesIn = () => new Promise((done) => ((port1.onmessage = done), port2.postMessage(0)));

// A file's name follows its content, so whatever is in the cache is right.
async function download(address, count) {
  const reply = await fetch(address, { cache: "force-cache" });
  if (!reply.ok) throw new Error(`${address}: ${reply.status}`);
  const counter = new TransformStream({ transform: (part, out) => (count(part.length), out.enqueue(part)) });
  return new Response(reply.body.pipeThrough(counter)).blob();
}

async function start({ root, pyodide, archives, on_demand }) {
  let [done, total] = [0, archives.stdlib[1] + archives.main[1]];
  const get = (role) => download(root + archives[role][0], (size) => postMessage({ kind: "loading", content: (0.8 * (done += size)) / total }));
  const main = get("main").then((blob) => blob.arrayBuffer());
  const [{ loadPyodide }, stdlib] = await Promise.all([import(`${root}${pyodide}pyodide.mjs`), get("stdlib")]);
  const python = await loadPyodide({ indexURL: root + pyodide, stdLibURL: URL.createObjectURL(stdlib) });
  python.FS.writeFile("/main.zip", new Uint8Array(await main));
  python.runPython(`import sys, zipfile; zipfile.ZipFile("/main.zip").extractall("/app"); sys.path.insert(0, "/app")`);
  python.FS.unlink("/main.zip");
  postMessage({ kind: "loading", content: 0.9 });

  // An import cannot wait for a promise.
  function fetchNow(role) {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
    postMessage({ kind: "fetching", content: true });
    try {
      request.open("GET", root + archives[role][0], false);
      request.send();
    } catch {}
    postMessage({ kind: "fetching", content: false });
    if (request.status !== 200) return "";
    python.FS.writeFile(`/${role}.zip`, new Uint8Array(request.response));
    return `/${role}.zip`;
  }
  const post = (kind, content) => postMessage({ kind, content: content.toJs?.() ?? content });
  python.pyimport("pages._browser.on_demand").OnDemand(python.toPy(on_demand), fetchNow);
  return python.pyimport("pages._browser.starting").started(post);
}

async function serve() {
  const answer = await start(await nextMessage());
  postMessage({ kind: "ready" });
  for (;;) {
    let request = await nextMessage();
    await letMessagesIn();
    request = waiting.splice(0).pop() ?? request;
    postMessage({ kind: "began", content: request.number });
    const steps = answer(JSON.stringify(request));
    for (let beat = 0; !waiting.length && !steps.next().done; await letMessagesIn()) {
      if (performance.now() < beat) continue;
      beat = performance.now() + 1000;
      postMessage({ kind: "alive" });
    }
    steps.close();
    steps.destroy();
    postMessage({ kind: "ended", content: request.number });
  }
}

serve().catch((error) => postMessage({ kind: "failed", content: String(error) }));
