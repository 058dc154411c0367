// A student's progress, kept in this browser for one course. See course/progress.py for its keys.
const PROGRESS_FORMAT = 1;

class Progress {
  constructor(root, course) {
    this.name = `calib-progress ${root} ${course}`;
  }

  // Null where storage is switched off, or holds a later format, which must be left as it is.
  get stored() {
    try {
      const text = localStorage.getItem(this.name);
      const { format = PROGRESS_FORMAT, work = {} } = (text?.startsWith("{") && JSON.parse(text)) || {};
      return format === PROGRESS_FORMAT ? { ...work } : null;
    } catch {
      return null;
    }
  }

  // Only what has changed is written, so that two tabs do not undo each other's work.
  keep(changes) {
    const work = this.stored;
    try {
      if (work && Object.keys(changes).length) localStorage.setItem(this.name, JSON.stringify({ format: PROGRESS_FORMAT, work: { ...work, ...changes } }));
    } catch {}
  }

  // An exercise's entry is a query, of which each part counts by itself.
  keepChanges(was, now) {
    const parts = (text) => Object.fromEntries(new URLSearchParams(text));
    const merged = (key) => {
      const [kept, before, after] = [this.stored?.[key], was[key], now[key]].map(parts);
      const all = Object.entries({ ...after, ...kept }).map(([name, value]) => [name, before[name] === after[name] ? value : after[name]]);
      return String(new URLSearchParams(all.filter(([, value]) => value !== undefined)));
    };
    const changed = Object.keys(now).filter((key) => was[key] !== now[key]);
    this.keep(Object.fromEntries(changed.map((key) => [key, key.startsWith("exercise ") ? merged(key) : now[key]])));
  }

  clear() {
    try {
      localStorage.removeItem(this.name);
    } catch {}
  }
}
