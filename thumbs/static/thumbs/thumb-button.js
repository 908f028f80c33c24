/*
 * <thumb-button type="blog" item="7">: a like button for any page. docs/button.md is its manual.
 *
 * A Client speaks to one API as one caller. An Item holds what the server last said and what the
 * user wants now. Buttons only show their Item, so two buttons for one item always agree.
 */
(() => {
  "use strict";
  if (customElements.get("thumb-button")) return;

  const REPEAT_MS = 300;
  const MESSAGE_MS = 6000;
  const TIMEOUT_MS = 10000;
  const MAX_IDS = 100;
  const VALID_ID = /^[\w.~-]{1,64}$/;

  const script = document.currentScript;
  const DEFAULT_API = script?.src ? new URL("../../api/v1", script.src).href : "/api/v1";

  const TEXTS = {
    en: {
      like: "Like",
      bookmark: "Bookmark",
      401: "Sign in to do that.",
      403: "That was refused. Reload the page and try again.",
      404: "This is no longer here.",
      429: "Too many clicks. Try again in a moment.",
      failed: "That was not saved. Try again.",
    },
    zh: {
      like: "点赞",
      bookmark: "收藏",
      401: "请先登录。",
      403: "请求被拒绝，请刷新页面后重试。",
      404: "该内容已不存在。",
      429: "操作太频繁，请稍后再试。",
      failed: "未能保存，请重试。",
    },
  };

  const ICONS = {
    like: "M3 11h3v9H3zM9 11l3.5-7.5c1.6 0 2.5 1.1 2.5 2.5l-.6 3.5H19a2 2 0 0 1 2 2.4l-1.3 6.5a2 2 0 0 1-2 1.6H9z",
    bookmark: "M7 4h10a1 1 0 0 1 1 1v15l-6-4-6 4V5a1 1 0 0 1 1-1z",
  };

  const MARKUP = `
    <button part="button" type="button">
      <svg part="icon" viewBox="0 0 24 24" aria-hidden="true"><path/></svg>
      <span part="count"></span>
    </button>
    <span part="message" role="status"></span>`;

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { display: inline-block; vertical-align: middle; --on: var(--thumb-color, #d9480f); }
    :host([hidden]), [part=count]:empty { display: none; }
    button {
      display: flex; align-items: center; gap: .4em; min-height: 2.5em; padding: 0 .85em;
      border: 1px solid color-mix(in srgb, currentColor 28%, transparent); border-radius: 2em;
      background: none; color: inherit; font: inherit; font-variant-numeric: tabular-nums;
      cursor: pointer; touch-action: manipulation; user-select: none;
    }
    button:enabled:hover { border-color: var(--on); }
    button:focus-visible { outline: 2px solid var(--on); outline-offset: 2px; }
    button:disabled { opacity: .45; cursor: default; }
    svg {
      width: 1.25em; height: 1.25em;
      fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linejoin: round;
    }
    [aria-pressed=true] {
      color: var(--on); background: color-mix(in srgb, var(--on) 10%, transparent);
    }
    [aria-pressed=true] svg { fill: currentColor; }
    @media (prefers-reduced-motion: no-preference) {
      svg { transition: transform .15s; }
      button:enabled:active svg { transform: scale(1.25) rotate(-10deg); }
    }
    [part=message] { position: fixed; inset: auto 1rem 1.5rem; z-index: 2147483647; }
    [part=message]:not(:empty) {
      width: fit-content; margin: auto; padding: .7em 1.2em; border-radius: .6em;
      background: CanvasText; color: Canvas; box-shadow: 0 6px 24px #0005;
    }
    a { color: inherit; }`);

  class Refusal extends Error {
    constructor(status) {
      super(`The API answered ${status}.`);
      this.status = status;
    }
  }

  const clients = new Map();

  class Client {
    static for(settings) {
      const key = JSON.stringify(settings);
      if (!clients.has(key)) clients.set(key, new Client(settings));
      return clients.get(key);
    }

    items = new Map();
    #waiting = new Set();
    #provided;

    constructor(settings) {
      this.settings = settings;
    }

    item(type, id) {
      const key = `${type}:${id}`;
      if (!this.items.has(key)) this.items.set(key, new Item(this, type, id));
      return this.items.get(key);
    }

    /** Load the item together with all others that the page adds at about the same time. */
    loadSoon(item) {
      if (!this.#waiting.size) {
        const load = () => setTimeout(() => this.#loadWaiting());
        if (document.readyState === "loading") addEventListener("DOMContentLoaded", load);
        else load();
      }
      this.#waiting.add(item);
    }

    #loadWaiting() {
      const waiting = [...this.#waiting];
      this.#waiting.clear();
      for (const type of new Set(waiting.map((item) => item.type))) {
        const items = waiting.filter((item) => item.type === type);
        while (items.length) {
          this.#load(type, items.splice(0, MAX_IDS)).catch((error) => {
            console.warn(`<thumb-button> could not load its ${type} counts.`, error);
          });
        }
      }
    }

    async #load(type, items) {
      const versions = items.map((item) => item.version);
      const ids = items.map((item) => item.id).join();
      const { results } = await this.call("GET", `${encodeURIComponent(type)}?ids=${ids}`);
      const states = new Map(results.map((state) => [state.id, state]));
      items.forEach((item, n) => {
        // The server answers with an id's one spelling: 7 for 007, and a UUID in lower case.
        const canonical = item.id.replace(/^0+(?=\d+$)/, "").toLowerCase();
        const state = states.get(item.id) ?? states.get(canonical);
        if (item.version === versions[n]) item.learn(state); // Else a write knows better.
      });
    }

    async call(method, path) {
      const provided = this.#token();
      let response = await this.#fetch(method, path, await provided);
      if (response.status === 401 && this.settings.tokenProvider) {
        if (this.#provided === provided) this.#provided = undefined; // It may have expired.
        response = await this.#fetch(method, path, await this.#token());
      }
      if (!response.ok) throw new Refusal(response.status);
      return response.json();
    }

    #token() {
      const { token, tokenProvider } = this.settings;
      if (!tokenProvider) return token;
      this.#provided ??= Promise.resolve()
        .then(() => window[tokenProvider]())
        .catch((error) => {
          this.#provided = undefined;
          throw error;
        });
      return this.#provided;
    }

    #fetch(method, path, token) {
      const { api, csrf, csrfHeader } = this.settings;
      const url = new URL(`${api.replace(/\/$/, "")}/thumbs/${path}`, document.baseURI);
      const headers = { Accept: "application/json" };
      if (token) headers.Authorization = `Bearer ${token}`;
      else if (csrf && url.origin === location.origin) headers[csrfHeader] = csrf;
      return fetch(url, {
        method,
        headers,
        cache: "no-store",
        keepalive: method !== "GET", // A like outlives a click on a link.
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
    }
  }

  class Item {
    buttons = new Set();
    confirmed = { liked: false, count: null };
    absent = false;
    version = 0;
    #intent = null; // What the user wants, until the server has confirmed or refused it.

    constructor(client, type, id) {
      Object.assign(this, { client, type, id });
    }

    get liked() {
      return this.#intent ?? this.confirmed.liked;
    }

    get count() {
      const { liked, count } = this.confirmed;
      return count === null ? null : Math.max(count + this.liked - liked, 0);
    }

    load() {
      if (VALID_ID.test(this.id)) this.client.loadSoon(this);
      else this.learn(undefined);
    }

    learn(state) {
      this.absent = !state;
      if (state) this.confirmed = { liked: state.liked, count: state.count };
      this.#show();
    }

    release(button) {
      this.buttons.delete(button);
      if (!this.buttons.size && this.#intent === null) {
        this.client.items.delete(`${this.type}:${this.id}`);
      }
    }

    /** Flip at once. One request runs at a time, so the last intent is also the last to arrive. */
    async toggle() {
      const sending = this.#intent !== null;
      this.#intent = !this.liked;
      this.#show();
      if (sending) return null;
      const path = `${encodeURIComponent(this.type)}/${this.id}`;
      try {
        let sent, state;
        do {
          sent = this.#intent;
          state = await this.client.call(sent ? "PUT" : "DELETE", path);
          this.version += 1;
          this.learn(state);
        } while (this.#intent !== sent);
        return state;
      } finally {
        this.#intent = null;
        this.#show();
      }
    }

    #show() {
      for (const button of this.buttons) button.render();
    }
  }

  // After Back, the counts in the page are as old as the page.
  const fromHistory = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    for (const client of clients.values()) for (const item of client.items.values()) item.load();
  });

  let message, messageTimer;

  function say(element, ...content) {
    clearTimeout(messageTimer);
    message?.replaceChildren();
    message = element;
    message.append(...content);
    messageTimer = setTimeout(() => message.replaceChildren(), MESSAGE_MS);
  }

  class ThumbButton extends HTMLElement {
    static observedAttributes = ["type", "item", "api", "token", "token-provider", "csrf"];

    #item;
    #connected = false;
    #fresh = true;
    #clickedAt = -Infinity;

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open", delegatesFocus: true });
      root.adoptedStyleSheets = [styles];
      root.innerHTML = MARKUP;
      this.#part("button").addEventListener("click", (event) => this.#click(event));
      this.#part("button").addEventListener("keydown", (event) => {
        if (event.repeat && event.key === "Enter") event.preventDefault();
      });
    }

    connectedCallback() {
      this.#connected = true;
      this.#bind();
    }

    disconnectedCallback() {
      this.#connected = false;
      this.#unbind();
    }

    attributeChangedCallback(_name, before, after) {
      if (this.#connected && before !== after) this.#bind();
    }

    render() {
      const { liked = false, count = null, absent = true } = this.#item ?? {};
      const variant = this.getAttribute("variant") === "bookmark" ? "bookmark" : "like";
      const label = this.getAttribute("label") ?? this.#texts[variant];
      const number = variant === "like" && count !== null ? count.toLocaleString() : "";
      const button = this.#part("button");
      button.disabled = absent;
      button.title = label;
      button.setAttribute("aria-pressed", liked);
      button.setAttribute("aria-label", number ? `${label} (${number})` : label);
      this.#part("count").textContent = number;
      this.#part("icon").firstChild.setAttribute("d", ICONS[variant]);
    }

    #bind() {
      this.#unbind();
      const [type, id] = [this.getAttribute("type"), this.getAttribute("item")];
      if (type && id) {
        this.#item = Client.for({
          api: this.#setting("api") ?? DEFAULT_API,
          token: this.#setting("token"),
          tokenProvider: this.#setting("token-provider"),
          csrf: this.#setting("csrf"),
          csrfHeader: this.#setting("csrf-header") ?? "X-CSRFToken",
        }).item(type, id);
        this.#item.buttons.add(this);
        if (this.#item.confirmed.count === null) this.#start();
        this.#fresh = false;
      }
      this.render();
    }

    /** Take the state that the server put in the page, which holds only for the first item. */
    #start() {
      const count = this.#fresh ? parseInt(this.getAttribute("count"), 10) : NaN;
      if (count >= 0) this.#item.learn({ count, liked: this.hasAttribute("liked") });
      if (!(count >= 0) || fromHistory) this.#item.load();
    }

    #unbind() {
      this.#item?.release(this);
      this.#item = undefined;
    }

    async #click(event) {
      if (event.timeStamp - this.#clickedAt < REPEAT_MS) return;
      this.#clickedAt = event.timeStamp;
      message?.replaceChildren();
      try {
        const state = await this.#item.toggle();
        if (state) this.#emit("thumb-change", state);
      } catch (error) {
        this.#explain(error.status);
        this.#emit("thumb-error", { status: error.status ?? 0 });
      }
    }

    #explain(status) {
      let content = this.#texts[status] ?? this.#texts.failed;
      const signIn = this.#setting("sign-in");
      if (status === 401 && signIn) {
        const url = new URL(signIn, document.baseURI);
        const here = location.href.slice(url.origin === location.origin ? url.origin.length : 0);
        if (!url.searchParams.has("next")) url.searchParams.set("next", here);
        content = Object.assign(document.createElement("a"), { href: url, textContent: content });
      }
      say(this.#part("message"), content);
    }

    #emit(name, detail) {
      this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
    }

    #setting(name) {
      return this.getAttribute(name) ?? script?.getAttribute(`data-${name}`) ?? undefined;
    }

    #part(name) {
      return this.shadowRoot.querySelector(`[part=${name}]`);
    }

    get #texts() {
      const language = this.closest("[lang]")?.lang || navigator.language;
      return /^zh\b/i.test(language) ? TEXTS.zh : TEXTS.en;
    }
  }

  customElements.define("thumb-button", ThumbButton);
})();
