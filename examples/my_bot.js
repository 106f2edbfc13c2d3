// A bot as a program: python -m agents.arena "exec:node examples/my_bot.js" --against random
import { createInterface } from "node:readline";

function choose({ legal, phase, hand, trick, suit_of, strength_of }) {
  if (legal.includes("finish")) return "finish"; // end the lead: never throw
  // Lead high, and fight for a trick that holds points; otherwise give up the least.
  const points = (card) => ({ 5: 5, T: 10, K: 10 })[card[1]] ?? 0;
  const atStake = trick.some((play) => play.cards.some(points));
  const high = phase !== "bury" && (atStake || trick.length === 0);
  const appeal = (pick) => {
    const [card, copies] = [pick.slice(0, 2), pick.split(" ").length];
    const whole = copies === hand.filter((each) => each === card).length;
    const value = high ? strength_of[card] + 3 * copies : -strength_of[card] - points(card);
    return value + 5 * whole + (suit_of[card] === "trump") * (atStake ? 10 : -10);
  };
  return legal.filter((pick) => pick !== "pass").sort((a, b) => appeal(b) - appeal(a))[0];
}

console.log(JSON.stringify({ protocol: 1 }));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify({ pick: choose(JSON.parse(line)) }));
}
