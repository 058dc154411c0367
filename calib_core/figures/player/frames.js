// Reads the bytes that payload.py writes.
async function gunzip(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

class Frames {
  static async read(bytes) {
    const buffer = await gunzip(bytes);
    const length = new DataView(buffer).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
    const body = buffer.slice(4 + length);
    return new Frames(header, header.doubles ? new Float64Array(body) : new Float32Array(body));
  }

  constructor(header, numbers) {
    Object.assign(this, header);
    this.refused = new Set(header.refused);
    this.keys = Object.keys(header.stops);
    this.name = [header.base, ...this.keys, header.rows.length].join();
    this.pool = header.pool.map((item) => (typeof item === "string" ? item : numbers.subarray(item[0], item[0] + item[1])));
  }

  // The [place, value] pairs for these slider values: undefined if these frames do not hold them,
  // and null if there is no figure there.
  at(base, values) {
    const index = this.index(base, values);
    if (index === undefined) return undefined;
    return this.rows[index] && this.rows[index].map((item, slot) => [this.places[slot], this.pool[item]]);
  }

  // The values, with each of these frames' sliders at its nearest stop.
  nearest(values) {
    const closest = (key) => this.stops[key].reduce((best, stop) => (Math.abs(stop - values[key]) < Math.abs(best - values[key]) ? stop : best));
    return { ...values, ...Object.fromEntries(this.keys.map((key) => [key, closest(key)])) };
  }

  // Whether the server would refuse these values, as opposed to having had no time to draw them.
  refuses(base, values) {
    return this.refused.has(this.index(base, values));
  }

  index(base, values) {
    if (base !== this.base || Object.entries(this.held).some(([key, value]) => values[key] !== value)) return undefined;
    let index = 0;
    for (const key of this.keys) {
      const stop = this.stops[key].indexOf(values[key]);
      if (stop < 0) return undefined;
      index = index * this.stops[key].length + stop;
    }
    return index;
  }
}
