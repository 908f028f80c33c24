/*
 * The two forms of <thumb-button> for a type with reactions: a picker, and up/down votes.
 * Like the plain button, they only show their Item and pass presses on.
 */
"use strict";

document.currentScript.provide(({ objectFrom, sheet }) => {
  const COMMON = new Map([
    ["like", { emoji: "👍", en: "Like", zh: "点赞" }],
    ["dislike", { emoji: "👎", en: "Dislike", zh: "不喜欢" }],
    ["+1", { emoji: "👍", en: "Agree", zh: "同意" }],
    ["-1", { emoji: "👎", en: "Disagree", zh: "不同意" }],
    ["up", { emoji: "👍", en: "Vote up", zh: "赞同" }],
    ["down", { emoji: "👎", en: "Vote down", zh: "反对" }],
    ["love", { emoji: "❤️", en: "Love", zh: "喜爱" }],
    ["heart", { emoji: "❤️", en: "Heart", zh: "爱心" }],
    ["laugh", { emoji: "😄", en: "Laugh", zh: "好笑" }],
    ["haha", { emoji: "😆", en: "Haha", zh: "哈哈" }],
    ["wow", { emoji: "😮", en: "Wow", zh: "惊讶" }],
    ["sad", { emoji: "😢", en: "Sad", zh: "难过" }],
    ["angry", { emoji: "😠", en: "Angry", zh: "生气" }],
    ["confused", { emoji: "😕", en: "Confused", zh: "困惑" }],
    ["thinking", { emoji: "🤔", en: "Thinking", zh: "思考" }],
    ["insightful", { emoji: "💡", en: "Insightful", zh: "有启发" }],
    ["celebrate", { emoji: "🎉", en: "Celebrate", zh: "庆祝" }],
    ["hooray", { emoji: "🎉", en: "Hooray", zh: "欢呼" }],
    ["clap", { emoji: "👏", en: "Clap", zh: "鼓掌" }],
    ["thanks", { emoji: "🙏", en: "Thanks", zh: "感谢" }],
    ["fire", { emoji: "🔥", en: "Fire", zh: "火" }],
    ["rocket", { emoji: "🚀", en: "Rocket", zh: "火箭" }],
    ["eyes", { emoji: "👀", en: "Eyes", zh: "关注" }],
    ["star", { emoji: "⭐", en: "Star", zh: "星标" }],
  ]);

  const TEXTS = {
    en: { reactions: "Reactions", more: "Choose a reaction", votes: "Votes", score: "Score" },
    zh: { reactions: "回应", more: "选择回应", votes: "投票", score: "得分" },
  };

  const MARGIN = 8; // Pixels between the menu and its button, or the window's edge.

  const icon = (path) =>
    `<svg part="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"/></svg>`;
  const SMILE = icon(
    "M20.9 11A9 9 0 1 1 13 3.1M8.5 14.5a4.5 4.5 0 0 0 7 0M9 9.5v.5M15 9.5v.5M19 2v6M16 5h6",
  );
  const UP = icon("M12 4l8 9h-5v7H9v-7H4z");
  const DOWN = icon("M12 20l8-9h-5V4H9v7H4z");

  const styles = sheet(`
    [part=group] { display: flex; flex-wrap: wrap; align-items: center; gap: .35em; }
    [part=group] button { box-sizing: border-box; justify-content: center; min-width: 2.5em; }
    [part~=reaction] { padding: 0 .7em; }
    [part~=more], [part~=up], [part~=down] { padding: 0; }
    [part~=more] svg { stroke-linecap: round; }
    [part=group] [aria-pressed=true] { border-color: var(--on); font-weight: 700; }
    [part=score] { min-width: 1.5em; font-variant-numeric: tabular-nums; text-align: center; }
    [part=menu] {
      position: fixed; inset: auto; box-sizing: border-box; width: max-content;
      max-width: min(24em, 100vw - ${2 * MARGIN}px); max-height: calc(100vh - ${2 * MARGIN}px);
      margin: 0; padding: .3em; border-radius: 1.7em; font-size: 1rem;
      border: 1px solid color-mix(in srgb, CanvasText 20%, transparent);
      background: Canvas; color: CanvasText; box-shadow: 0 6px 24px #0003;
    }
    [part=menu]:popover-open { display: flex; flex-wrap: wrap; }
    [part=menu] button[part] { min-width: 2.75em; min-height: 2.75em; padding: 0 .4em; }
    [part=menu] button:not([aria-pressed=true], :hover) { border-color: transparent; }
    [part=menu] button:focus-visible { outline-offset: -2px; }
    .emoji { font-family: "Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", sans-serif; }
    [part=menu] .emoji { font-size: 1.4em; line-height: 1; }
    .unseen {
      position: absolute; width: 1px; overflow: hidden; white-space: nowrap; clip-path: inset(50%);
    }
    @media (forced-colors: active) { [aria-pressed=true] { border-width: 3px; } }`);

  function fromHtml(html) {
    return Object.assign(document.createElement("div"), { innerHTML: html }).firstElementChild;
  }

  /** Setting the same text again would make a screen reader repeat it. */
  function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  class Form {
    #retired = new Set(); // The server lists a removed reaction while somebody holds it.

    constructor(element, html) {
      Object.assign(this, { element, item: element.source, root: fromHtml(html) });
      const sheets = element.shadowRoot.adoptedStyleSheets;
      if (!sheets.includes(styles)) element.shadowRoot.adoptedStyleSheets = [...sheets, styles];
      this.root.addEventListener("click", (event) => event.preventDefault()); // As in a link.
    }

    get texts() {
      return TEXTS[this.element.language];
    }

    part(name) {
      return this.root.querySelector(`[part~=${name}]`);
    }

    name(group) {
      this.root.setAttribute("aria-label", this.element.getAttribute("label") ?? this.texts[group]);
    }

    retire(name) {
      this.#retired.add(name);
      this.element.render();
    }

    /** Give what the host's `emoji` or `labels` has for a reaction. */
    own(setting, name) {
      const given = objectFrom(this.element.setting(setting))?.[name];
      return typeof given === "string" ? given : undefined;
    }

    labelOf(name) {
      const common = COMMON.get(name)?.[this.element.language];
      return this.own("labels", name) ?? common ?? name.replaceAll("_", " ");
    }

    describe(button, name, view) {
      const held = view.reaction === name;
      this.element.describe(button, {
        label: this.labelOf(name),
        liked: view.liked === null ? null : held,
        count: view.counts[name],
        note: view.note,
        disabled: this.#retired.has(name) && !held ? "retired" : view.disabled,
      });
    }
  }

  /** A chip for the first reaction and for each that somebody holds, and a menu of them all. */
  class Picker extends Form {
    #rows = new Map(); // For each name, its chip and its option in the menu.

    constructor(element) {
      super(
        element,
        `<div part="group" role="group">
          <button part="button more" type="button" aria-expanded="false">${SMILE}</button>
          <div part="menu" role="group" popover></div>
        </div>`,
      );
      [this.more, this.menu] = [this.part("more"), this.part("menu")];
      this.more.popoverTargetElement = this.menu; // So that a press on it is not one outside.
      this.more.addEventListener("click", () => (this.#isOpen ? this.#close() : this.#open()));
      this.menu.addEventListener("keydown", (event) => this.#moveFocus(event));
      this.menu.addEventListener("beforetoggle", ({ newState }) => {
        const listen = newState === "open" ? addEventListener : removeEventListener;
        for (const name of ["scroll", "resize"]) listen(name, this.#place, true);
        this.more.setAttribute("aria-expanded", newState === "open");
      });
      this.menu.addEventListener("focusout", ({ relatedTarget: next }) => {
        // Not at once: the focus may be moving because the menu is closing.
        const left = next && next !== this.more && !this.menu.contains(next);
        if (left) setTimeout(() => this.menu.isConnected && this.menu.togglePopover(false));
      });
    }

    render(view) {
      const names = Object.keys(view.counts);
      this.name("reactions");
      this.more.title = this.texts.more;
      for (const each of [this.more, this.menu]) each.setAttribute("aria-label", this.texts.more);
      for (const name of names) if (!this.#rows.has(name)) this.#add(name);
      for (const [name, { chip, option }] of this.#rows) {
        const emoji = this.own("emoji", name) ?? COMMON.get(name)?.emoji;
        for (const button of [chip, option]) {
          this.describe(button, name, view);
          button.firstElementChild.classList.toggle("emoji", Boolean(emoji));
          setText(button.firstElementChild, emoji || this.labelOf(name));
        }
        // A chip stays once it has shown, so that none moves from under a finger or the focus.
        if (name === names[0] || name === view.reaction || view.counts[name]) chip.hidden = false;
        option.hidden = !names.includes(name);
        chip.disabled ||= option.hidden;
      }
    }

    #add(name) {
      const face = '<span part="emoji"></span>';
      const count = '<span part="count"></span>';
      const chip = fromHtml(
        `<button part="button reaction" type="button" hidden>${face}${count}</button>`,
      );
      const option = fromHtml(`<button part="option" type="button">${face}</button>`);
      chip.addEventListener("click", (event) => this.element.press(event, name));
      option.addEventListener("click", (event) => {
        this.element.press(event, name);
        this.#close();
        if (!chip.hidden) chip.focus(); // A screen reader then says what was chosen.
      });
      this.more.before(chip);
      this.menu.append(option);
      this.#rows.set(name, { chip, option });
    }

    get #isOpen() {
      return this.menu.matches(":popover-open");
    }

    get #options() {
      return [...this.menu.querySelectorAll("button:enabled:not([hidden])")];
    }

    #open() {
      this.menu.showPopover();
      this.#place();
      (this.menu.querySelector("[aria-pressed=true]") ?? this.#options[0])?.focus();
    }

    #close() {
      this.menu.togglePopover(false);
      this.more.focus();
    }

    /** Above its button if there is room, where no finger covers it, and inside the window. */
    #place = () => {
      const button = this.more.getBoundingClientRect();
      const { width, height } = this.menu.getBoundingClientRect();
      const rightmost = document.documentElement.clientWidth - width - MARGIN;
      const left = Math.min(button.left + (button.width - width) / 2, rightmost);
      const above = button.top - height - MARGIN;
      const below = Math.min(button.bottom + MARGIN, innerHeight - height - MARGIN);
      this.menu.style.left = `${Math.max(left, MARGIN)}px`;
      this.menu.style.top = `${above >= MARGIN ? above : below}px`;
    };

    #moveFocus(event) {
      if (event.key === "Escape") {
        event.preventDefault(); // Or a dialog around the picker would close too.
        return this.#close();
      }
      const options = this.#options;
      const at = options.indexOf(event.target);
      const ahead = this.menu.matches(":dir(rtl)") ? -1 : 1;
      const places = { ArrowRight: at + ahead, ArrowLeft: at - ahead, Home: 0, End: -1 };
      const place = { ...places, ArrowDown: at + 1, ArrowUp: at - 1 }[event.key];
      if (place === undefined) return;
      event.preventDefault();
      options.at(place % options.length).focus();
    }
  }

  /** Two arrows around the score. They stand for `up` and `down`, or else the first two names. */
  class Votes extends Form {
    #names = [];

    constructor(element) {
      super(
        element,
        `<div part="group" role="group">
          <button part="button up" type="button">${UP}</button>
          <span part="score" aria-atomic="true"><span class="unseen"></span><span></span></span>
          <button part="button down" type="button">${DOWN}</button>
        </div>`,
      );
      this.arrows = [this.part("up"), this.part("down")];
      this.arrows.forEach((arrow, place) => {
        arrow.addEventListener("click", (event) => element.press(event, this.#names[place]));
      });
      // Only the score that the user is acting on is read out, not each one that is live.
      const score = this.part("score");
      this.root.addEventListener("focusin", () => score.setAttribute("aria-live", "polite"));
      this.root.addEventListener("focusout", () => score.removeAttribute("aria-live"));
    }

    render(view) {
      const names = Object.keys(view.counts);
      this.#names = names.includes("up") && names.includes("down") ? ["up", "down"] : names;
      this.name("votes");
      this.arrows.forEach((arrow, place) => {
        arrow.hidden = !this.#names[place];
        if (!arrow.hidden) this.describe(arrow, this.#names[place], view);
      });
      const [word, number] = this.part("score").children;
      setText(word, `${this.texts.score} `);
      setText(number, this.#score(view)?.toLocaleString() ?? "?");
    }

    /** A state has no weights. Where they look like 1 and -1, a vote moves the score at once. */
    #score(view) {
      const [up, down] = this.#names;
      const balance = ({ counts }) => counts[up] - counts[down];
      return balance(this.item.known) === view.score ? balance(view) : view.score;
    }
  }

  return { reactions: Picker, vote: Votes };
});
