// The largest cards that a space holds. Sizes are in a card's own ems, as in cards.css.
import { all, one, range, rem } from "../core/dom.js";

const CORNER = { width: 1.3, height: 2.25 }; // what must show of a covered card
const WORTH_A_ROW = 1.2; // another row must make the cards this much larger
const LARGEST_REM = 1.9;
const SPOT_IN_EMS = 5; // at least, so that neighbours' plays stay apart
// A card is cut shorter before its rank gets small. The last has no room for the winner's label.
const CUTS = [
  { width: 3, height: 4.2, leastRem: 1.05 },
  { width: 3, height: 3.55, leastRem: 0.9 },
  { width: 2.4, height: 3.55, leastRem: 0.75 },
  { width: 1.5, height: CORNER.height, leastRem: 0 },
];

/** @typedef {{ width: number, height: number }} Size */

/**
 * @param {number} count
 * @param {Size} space in pixels
 * @param {Size} last the size of a card that nothing covers
 * @param {{ largest: number, rowHeight?: number, mostAcross?: number }} limits
 */
export function fit(
  count,
  space,
  last,
  { largest, rowHeight = CORNER.height, mostAcross = count },
) {
  const fewestRows = Math.ceil(count / mostAcross);
  const layouts = range(count - fewestRows + 1).map((extra) => {
    const rows = fewestRows + extra;
    const across = Math.ceil(count / rows);
    const size = Math.min(
      space.width / (last.width + CORNER.width * (across - 1)),
      space.height / (last.height + rowHeight * (rows - 1)),
      largest,
    );
    return { across, size, merit: size / WORTH_A_ROW ** rows };
  });
  return layouts.reduce((best, each) => (each.merit > best.merit ? each : best));
}

/** Size the cards on the felt alike, for the longest play and the smallest spot. */
export function fitTrick() {
  const [ring, spots] = [one(".ring"), all(".ring .spot")];
  if (!ring) return;
  const count = Math.max(1, ...all(".ring .fan").map((fan) => fan.children.length));
  const space = {
    width: Math.min(...spots.map((spot) => spot.clientWidth)),
    height: Math.min(...spots.map((spot) => spot.clientHeight)),
  };
  const largest = Math.min(LARGEST_REM * rem(), space.width / SPOT_IN_EMS);
  const fits = CUTS.map((cut) => ({ ...cut, ...fit(count, space, cut, { largest }) }));
  const best = fits.find(({ size, leastRem }) => size >= leastRem * rem()) ?? fits[0];
  ring.style.cssText = `--size: ${best.size}px; --across: ${best.across};
    --card-width: ${best.width}em; --card-height: ${best.height}em`;
  ring.toggleAttribute("data-cramped", !best.leastRem);
}
