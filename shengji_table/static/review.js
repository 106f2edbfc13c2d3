// Stepping through a deal with all hands open.
import { request } from "./api.js";
import { SEATS, announcement, drawBoard, drawCounter, showPrompt } from "./board.js";
import { moveChips } from "./cards.js";
import { byId, el, fill, select } from "./dom.js";
import { drawHand } from "./hand.js";
import { hidePicker } from "./picker.js";
import { phrase, seatName, signed, t } from "./text.js";

export const percent = (probability) => (probability < 0.001 ? "<0.1%" : `${(100 * probability).toFixed(probability < 0.0995 || probability >= 0.995 ? 1 : 0)}%`);

export class Review {
  // `record` is the text of an opened file, or null for the table's own match.
  constructor({ record, ownSeat, onLeave, onPlayOn, onError }) {
    Object.assign(this, { record, ownSeat, onLeave, onPlayOn, onError });
  }

  async load(deal, seat) {
    showPrompt(t("review_loading"));
    const answer = await request("review", { deal, seat, record: this.record });
    Object.assign(this, answer, { deal, seat, at: 0 });
  }

  go(frame) {
    this.at = Math.max(0, Math.min(this.frames.length - 1, frame));
    this.drawFrame();
  }

  draw() {
    const reload = () => this.load(Number(byId("review-deal").value), Number(byId("review-seat").value)).then(() => this.draw(), this.onError);
    const jump = (key, label, to) => el("button", { id: `review-${key}`, ariaLabel: t(key), title: t(key), onclick: () => this.go(to()) }, label);
    const deals = Array.from({ length: this.deals }, (_, index) => [index + 1, t("deal_number", { deal: index + 1 })]);
    hidePicker();
    drawCounter(null);
    fill(byId("actions"),
      select("review-deal", deals, this.deal, reload),
      select("review-seat", SEATS.map((seat) => [seat, seatName(this, seat)]), this.seat, reload),
      jump("previous", "‹", () => this.at - 1),
      el("input", { id: "review-slider", type: "range", ariaLabel: t("review"), max: this.frames.length - 1, oninput: (event) => this.go(Number(event.target.value)) }),
      jump("next", "›", () => this.at + 1),
      this.record !== null && el("button", { id: "play-on", onclick: () => this.onPlayOn(this.record, this.seat) }, t("play_on")),
      el("button.primary", { id: "leave-review", onclick: this.onLeave }, t("leave_review")));
    this.rows = this.verdicts.map((verdict) => el(`button.verdict${verdict.costly ? ".costly" : ""}`, { onclick: () => this.go(verdict.frame) },
      moveChips(verdict.move),
      verdict.agrees ? el("span.soft", {}, "✓") : moveChips(verdict.best[0].move),
      el("span", {}, !verdict.agrees && Math.max(0, verdict.cost).toFixed(2))));
    fill(byId("advice"), el("h3.verdict", {}, ["played", "models_choice", "cost"].map((key) => el("span", {}, t(key)))), this.rows);
    this.drawFrame();
  }

  drawFrame() {
    const scene = { ...this.frames[this.at], names: this.names, ownSeat: this.ownSeat };
    drawBoard(scene, this.deal);
    drawHand(scene.hand);
    fill(byId("announcements"), scene.events.map((event) => announcement(scene, event)));
    byId("review-slider").value = this.at;
    this.verdicts.forEach((verdict, index) => {
      this.rows[index].ariaCurrent = verdict.frame === this.at;
      if (verdict.frame === this.at) this.rows[index].scrollIntoView({ block: "nearest" });
    });
    const best = this.verdicts.find((verdict) => verdict.frame === this.at)?.best.slice(0, 2);
    const moves = best?.map((each) => [moveChips(each.move), ` ${percent(each.probability)} `]);
    showPrompt([t("review_value", { value: signed(scene.value) }), best && phrase("review_choice", { moves })]);
  }
}
