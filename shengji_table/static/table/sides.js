// Who is on which side, and what the page calls them. With fixed teams it speaks of us and them.

/** @param {{ dealer: number | null, dealer_side: number[] }} deal @param {number} seat */
export function role({ dealer, dealer_side }, seat) {
  if (seat === dealer) return "dealer";
  return dealer_side.includes(seat) ? "friend" : "opponent";
}

/** @param {Outcome} outcome @param {number} seat */
export const hasWon = (outcome, seat) => outcome.dealer_side.includes(seat) === outcome.dealer_won;

/**
 * Null where sides are called, or the viewer only watches.
 * @param {Pick<Board, "scene" | "onlooker">} board
 * @param {number} seat
 */
export function team({ scene, onlooker }, seat) {
  if (onlooker || scene.rules.teams !== "fixed") return null;
  return (seat - scene.seat) % 2 ? "them" : "us";
}

/**
 * The team that scores points, which is the one that does not deal.
 * @param {Pick<Board, "scene" | "onlooker">} board
 */
export const scorers = (board) =>
  board.scene.dealer === null ? null : team(board, board.scene.dealer + 1);

/**
 * The phrases that say where a seat stands. Someone who may yet be a friend has none.
 * @param {Pick<Board, "scene" | "onlooker">} board
 * @param {number} seat
 */
export function standings(board, seat) {
  const { scene } = board;
  const [own, side] = [role(scene, seat), team(board, seat)];
  const dealer = own === "dealer" ? ["dealer"] : [];
  if (side === "us" && seat !== scene.seat)
    return [scene.rules.seats === 4 ? "partner" : "teammate", ...dealer];
  if (side || own !== "friend") return dealer;
  return [scene.rules.teams === "fixed" ? "with_dealer" : "friend"];
}
