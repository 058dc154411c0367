// Ties the player to Streamlit, which calls the default export again whenever the data changes.
function loadPlotly(path) {
  window.calibPlotly ??= new Promise((resolve, reject) => {
    // The app's root is where Streamlit's own bundle came from, whatever the page's path.
    const bundle = document.querySelector('script[src*="static/js/"]').src;
    const script = element("script", { src: bundle.slice(0, bundle.lastIndexOf("static/js/")) + path });
    script.onload = resolve;
    script.onerror = () => {
      window.calibPlotly = null;
      reject(new Error("The figures could not be loaded. Reload the page to try again."));
    };
    document.head.append(script);
  });
  return window.calibPlotly;
}

// All panels on a page share the frames: one that is about to be removed may be the first to see them.
const KEPT_FRAMES = 40;
const store = (window.calibStore ??= { frames: new Map(), players: new Set(), reading: Promise.resolve() });

function collect() {
  for (const bytes of (window.calibMail ?? []).splice(0)) {
    store.reading = store.reading.then(async () => {
      const frames = await Frames.read(bytes);
      store.frames.delete(frames.name);
      store.frames.set(frames.name, frames);
      if (store.frames.size > KEPT_FRAMES) store.frames.delete(store.frames.keys().next().value);
      for (const player of store.players) player.closed ? store.players.delete(player) : player.schedule();
    });
  }
}

function start(parent) {
  const root = element("div");
  parent.append(root);
  const id = Math.random().toString(36).slice(2);
  const report = (changes, serial) => mounted.send("report", { changes, serial, player: id });
  const mounted = { id, player: new Player(root, store.frames, report) };
  store.players.add(mounted.player);
  window.addEventListener("calib-mail", collect);
  collect();
  return mounted;
}

export default function ({ data, parentElement, setStateValue }) {
  const mounted = (parentElement.calib ??= start(parentElement));
  mounted.send = setStateValue;
  // A serial that answers an earlier player on this page says nothing about this one's reports.
  const serial = data.player === mounted.id ? data.serial : 0;
  loadPlotly(data.plotly).then(
    () => mounted.player.show({ ...JSON.parse(data.picture), lecture: data.lecture }, serial),
    (error) => setText(mounted.player.headline, error.message),
  );
}
