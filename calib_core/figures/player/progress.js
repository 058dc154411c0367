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

  clear() {
    try {
      localStorage.removeItem(this.name);
    } catch {}
  }
}
