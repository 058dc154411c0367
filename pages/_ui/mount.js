// Ties the player to its host, which calls the default export again whenever the data changes.
function loadScript(path) {
  const loading = (window.calibScripts ??= {});
  return (loading[path] ??= scriptAt(window.calibDispatcher.dispatcher.steps.root + path).catch(() => {
    delete loading[path];
    throw new Error("The figures could not be loaded. Reload the page to try again.");
  }));
}

function pictureIn({ picture, lecture }) {
  return { ...JSON.parse(picture), lecture };
}

// All panels on a page share the frames: one that is about to be removed may be the first to see them.
const KEPT_FRAMES = 60;
const store = (window.calibStore ??= { frames: new Map(), players: new Set(), reading: Promise.resolve() });

function collect() {
  for (const mail of (window.calibMail ?? []).splice(0)) {
    if (Array.isArray(mail)) {
      const [slide] = mail;
      for (const player of store.players) player.keepReady(pictureIn(slide), slide.serial);
      continue;
    }
    store.reading = store.reading.then(async () => {
      const frames = await Frames.read(mail);
      store.frames.delete(frames.name);
      store.frames.set(frames.name, frames);
      if (store.frames.size > KEPT_FRAMES) store.frames.delete(store.frames.keys().next().value);
      for (const player of store.players) player.closed ? store.players.delete(player) : player.schedule();
    });
  }
}

async function printed(path, ending, figure) {
  const reply = await fetch(`${window.calibDispatcher.dispatcher.steps.root}${path}.${ending}`, { method: "POST", body: figure }).catch(() => null);
  if (!reply) throw new Error("The server could not be reached. Try again.");
  if (!reply.ok) throw new Error([400, 413, 503].includes(reply.status) ? await reply.text() : "The file could not be made.");
  return reply.blob();
}

function start(parent, { page, printer }) {
  const root = element("div");
  parent.append(root);
  const { dispatcher } = window.calibDispatcher;
  // Once this run's figures are there, whatever Streamlit still holds from the run before is out of date.
  const place = parent.closest("[data-stale]");
  const mark = () => document.documentElement.toggleAttribute("data-calib-drawn", Boolean(document.querySelector("[data-stale=false] .calib-panel")));
  if (place) new MutationObserver(mark).observe(place, { attributeFilter: ["data-stale"] });
  dispatcher.listeners.add(function marking() {
    if (player.closed) dispatcher.listeners.delete(marking);
    mark();
  });
  const player = new Player(root, store.frames, (name, value, label) => dispatcher.act({ page, name, value: String(value), label }), printer && ((...request) => printed(printer, ...request)));
  const showProblems = () => {
    if (player.closed) dispatcher.listeners.delete(showProblems);
    else player.showProblems(dispatcher.refusals.filter((refusal) => refusal.page === page));
  };
  dispatcher.listeners.add(showProblems);
  store.players.add(player);
  window.addEventListener("calib-mail", collect);
  collect();
  return player;
}

export default async function ({ data: [data], parentElement }) {
  while (!window.calibDispatcher) await new Promise((later) => setTimeout(later, 10));
  const player = (parentElement.calib ??= start(parentElement, data));
  Promise.all([data.plotly, ...(data.lecture ? [data.katex] : [])].map(loadScript)).then(
    () => player.show(pictureIn(data), data.serial),
    (error) => setText(player.headline, error.message),
  );
}
