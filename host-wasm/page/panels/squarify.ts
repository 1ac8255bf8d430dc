// The squarified treemap layout of Bruls, Huizing and van Wijk.

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Fills `area` with a nearly square tile for each item, in proportion to its size. Sizes are positive, and the largest comes first. */
export function squarify<T extends { size: number }>(items: T[], area: Rectangle): [T, Rectangle][] {
  const scale = (area.width * area.height) / items.reduce((sum, item) => sum + item.size, 0);
  const tiles: [T, Rectangle][] = [];
  const free = { ...area };
  while (tiles.length < items.length) {
    const isWide = free.width >= free.height;
    const side = isWide ? free.height : free.width;
    // A row lies along the shorter side, and grows for as long as its worst tile gets squarer.
    const row: T[] = [];
    let [thickness, worst] = [0, Infinity];
    for (const item of items.slice(tiles.length)) {
      const thicker = thickness + (item.size * scale) / side;
      const ratio = Math.max(((row[0] ?? item).size * scale) / thicker ** 2, thicker ** 2 / (item.size * scale));
      if (ratio > worst) break;
      row.push(item);
      [thickness, worst] = [thicker, ratio];
    }
    let along = isWide ? free.y : free.x;
    for (const item of row) {
      const length = (item.size * scale) / thickness;
      const place = isWide ? { y: along, width: thickness, height: length } : { x: along, width: length, height: thickness };
      tiles.push([item, { ...free, ...place }]);
      along += length;
    }
    free[isWide ? "x" : "y"] += thickness;
    free[isWide ? "width" : "height"] -= thickness;
  }
  return tiles;
}
