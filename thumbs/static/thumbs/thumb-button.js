/*
 * <thumb-button type="blog" item="7">: a like button for any page. docs/button.md is its manual.
 *
 * One rule: an Item holds the user's last intent, and sends it until the server has confirmed or
 * refused it. What it does not know, it shows as unknown, and reads again.
 *
 *   Api          makes one request as one caller
 *   Client       knows who is signed in, and reads the states of its Items in batches
 *   Item         holds what the server last said and what the user wants now
 *   ThumbButton  only shows its Item, so two buttons for one item always agree
 *
 * What only some pages need is in the folder thumb-button/, and loads at its first use.
 */
(() => {
  "use strict";
  if (customElements.get("thumb-button")) return;

  const REPEAT_MS = 300; // A click this soon after the last is half of a double-click.
  const MESSAGE_MS = 6000;
  const TIMEOUT_MS = 10000;
  const FIRST_RETRY_MS = 1000;
  const SLOWEST_RETRY_MS = 30000;
  const STRAY_MS = 60000; // How long a write that got no answer may still reach the server.
  const SIGN_IN_MS = 1000; // How long after a click in the page to ask who is signed in.
  const MAX_IDS = 100;
  const MAX_QUERY = 3800; // Some servers refuse a request line of over 4 KB.

  const script = document.currentScript;
  const SOURCE = script?.src || new URL("/static/thumbs/", document.baseURI);
  const DEFAULT_API = new URL("../../api/v1", SOURCE).href;

  // ---- Words and looks

  const TEXTS = {
    en: {
      like: "Like",
      bookmark: "Bookmark",
      unknown: "state unknown",
      unconfirmed: "not confirmed yet",
      retrying: "Not confirmed yet. Still trying…",
      signIn: "Sign in to do that.",
      signInAgain: "Your sign-in is no longer valid. Sign in again.",
      noCaller: "Your sign-in could not be checked, so that was not saved.",
      deactivated: "Your account is deactivated.",
      reload: "That was refused. Reload the page and try again.",
      forbidden: "You are not allowed to do that.",
      gone: "This is no longer here.",
      closed: "This is closed to new likes and reactions.",
      own: "You cannot like or react to what is your own.",
      retired: "That reaction is no longer offered.",
      tooMany: "Too many clicks. Try again {when}.",
      broken: "This button is not set up correctly.",
    },
    zh: {
      like: "点赞",
      bookmark: "收藏",
      unknown: "状态未知",
      unconfirmed: "尚未确认",
      retrying: "尚未确认，正在重试…",
      signIn: "请先登录。",
      signInAgain: "登录已失效，请重新登录。",
      noCaller: "无法确认登录状态，操作未保存。",
      deactivated: "你的账号已停用。",
      reload: "请求被拒绝，请刷新页面后重试。",
      forbidden: "你没有权限执行此操作。",
      gone: "该内容已不存在。",
      closed: "该内容已不再接受点赞和回应。",
      own: "不能给自己的内容点赞或回应。",
      retired: "该回应已不再提供。",
      tooMany: "操作太频繁，请在{when}再试。",
      broken: "此按钮的配置有误。",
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
    <span role="status"><span part="message" popover="manual"></span></span>`;

  function sheet(css) {
    const made = new CSSStyleSheet();
    made.replaceSync(css);
    return made;
  }

  const styles = sheet(`
    :host {
      display: inline-block; vertical-align: middle;
      --on: var(--thumb-color, color-mix(in srgb, #e8590c 75%, currentColor));
    }
    :host([hidden]), [hidden], [part=count]:empty, [part=message]:empty { display: none; }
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
    .unsure { border: 1px dashed; background: none; }
    .unsure svg { fill-opacity: .3; }
    .waiting { visibility: hidden; }
    @media (prefers-reduced-motion: no-preference) {
      svg { transition: transform .15s; }
      button:enabled:active svg { transform: scale(1.25) rotate(-10deg); }
    }
    [part=message] {
      position: fixed; inset: auto 1rem 1.5rem; width: fit-content; margin: auto;
      padding: .7em 1.2em; border: 1px solid transparent; border-radius: .6em;
      background: CanvasText; color: Canvas; box-shadow: 0 6px 24px #0005;
      font-size: 1rem; white-space: normal; cursor: auto;
    }
    [part=message].above { inset: 1.5rem 1rem auto; }
    a { color: inherit; }`);

  // ---- Failures and time

  const warn = (...details) => console.warn("<thumb-button>", ...details);

  function objectFrom(json) {
    try {
      return JSON.parse(json ?? "null") ?? undefined;
    } catch {
      warn("has an attribute that is not JSON.", json);
    }
  }

  /** A call that did not succeed. With no answer, `status` is 0. */
  class Failure extends Error {
    constructor({ status = 0, code = "", detail, wait = 0, guests = false }) {
      super(detail ?? `The API answered ${status}.`);
      Object.assign(this, { status, code, wait, guests });
    }

    /** Whether it is certain that nothing was done. */
    get refused() {
      return this.status >= 400 && this.status < 500 && this.status !== 408;
    }

    get aboutCaller() {
      return this.status === 401 || (this.status === 403 && this.reason !== "own");
    }

    /** The key in TEXTS that explains a refusal. */
    get reason() {
      const byCode = {
        no_caller: "noCaller",
        authentication_failed: "signInAgain",
        user_deactivated: "deactivated",
        guests_not_allowed: "signIn",
        item_not_found: "gone",
        item_closed: "closed",
        own_item: "own",
        unknown_reaction: "retired",
      };
      const forbidden = this.message.startsWith("CSRF") ? "reload" : "forbidden";
      const byStatus = { 401: "signIn", 403: forbidden, 429: "tooMany" };
      return byCode[this.code] ?? byStatus[this.status] ?? "broken";
    }
  }

  /** Run `task(signal)`, and fail if it takes too long, even if it ignores the signal. */
  function inTime(task) {
    const controller = new AbortController();
    let timer;
    return new Promise((resolve, reject) => {
      timer = setTimeout(() => {
        reject(new Error(`No answer in ${TIMEOUT_MS / 1000} s.`));
        controller.abort();
      }, TIMEOUT_MS);
      Promise.resolve(task(controller.signal)).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }

  /** Runs an action again, after a pause that doubles each time. */
  class Retry {
    #pause = FIRST_RETRY_MS;
    #timer;

    constructor(action) {
      this.action = action;
    }

    later(leastSeconds = 0) {
      const spread = 1 + Math.random() / 4; // So that pages do not all return at once.
      clearTimeout(this.#timer);
      this.#timer = setTimeout(this.action, Math.max(this.#pause, leastSeconds * 1000) * spread);
      this.#pause = Math.min(this.#pause * 2, SLOWEST_RETRY_MS);
    }

    reset() {
      clearTimeout(this.#timer);
      this.#pause = FIRST_RETRY_MS;
    }
  }

  // ---- What loads at its first use

  const addons = new Map();

  /**
   * Give what thumb-button/<name>.js makes. It is a plain script, since a module would need CORS
   * headers from whatever serves the static files. A server that renames them gives `data-addons`.
   */
  function addon(name) {
    if (addons.has(name)) return addons.get(name);
    const tag = document.createElement("script");
    const loading = inTime(() => {
      const source = objectFrom(script?.dataset.addons)?.[name];
      tag.src = source ?? new URL(`thumb-button/${name}.js`, SOURCE);
      tag.nonce = script?.nonce ?? "";
      document.head.append(tag);
      return new Promise((resolve, reject) => {
        tag.provide = (make) => resolve(make(TOOLS));
        tag.onerror = reject;
      });
    }).catch(() => {
      addons.delete(name);
      tag.remove();
      warn(`could not load ${tag.src}.`);
      throw new Failure({ code: "no_caller", detail: `No ${name}.js.` });
    });
    addons.set(name, loading);
    return loading;
  }

  /** Call `use` with an add-on, however many tries it takes to load. */
  function withAddon(name, use, failed) {
    const retry = new Retry(() =>
      addon(name).then(use, () => {
        failed?.();
        retry.later();
      }),
    );
    retry.action();
  }

  // ---- The server

  /**
   * A caller is `{user, token}` or `{user, csrf}`. `user` only tells one person from another.
   * A visitor who has a guest's token is the same user as before, and has `guest` set.
   */
  const NOBODY = {};

  /** A JWT is renewed for the same user. Any other token has to stand for its user. */
  function userOf(token) {
    try {
      const claims = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
      return JSON.parse(atob(claims)).sub ?? token;
    } catch {
      return token;
    }
  }

  function cookie(name) {
    const pair = document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
    return pair?.slice(name.length + 1);
  }

  /** Give the first of the values that fit one request, and always at least one. */
  function fitting(values, most, toParameter) {
    let length = 0;
    return values.slice(0, most).filter((value, place) => {
      length += toParameter(value).length + 1;
      return place === 0 || length <= MAX_QUERY;
    });
  }

  const idParameter = ({ id }) => String(new URLSearchParams({ id }));

  class Api {
    guest; // What guests.js makes, once this browser is a guest or has to become one.
    #session;

    constructor(settings) {
      this.settings = settings;
      this.base = new URL(`${settings.api.replace(/\/$/, "")}/`, document.baseURI);
      this.sameOrigin = this.base.origin === location.origin;
      this.guestKey = `thumb-guest ${this.base}`;
    }

    /** Whether the page can tell who is signed in only by asking. */
    get mustAsk() {
      const { token, tokenProvider, askSession } = this.settings;
      return Boolean(tokenProvider || (askSession && !token));
    }

    get storedGuest() {
      try {
        return localStorage.getItem(this.guestKey);
      } catch {
        return null; // Storage is blocked.
      }
    }

    callerWith(token) {
      if (token) return { user: userOf(token), token };
      if (!this.sameOrigin) return { user: "" };
      const { csrfCookie, csrf: inPage } = this.settings;
      const csrf = (csrfCookie && cookie(csrfCookie)) || inPage;
      return { user: csrf ?? "", csrf }; // Django changes it at each sign-in.
    }

    async callerNow() {
      const caller = this.callerWith(await this.#token());
      if (caller.csrf && this.settings.askSession) Object.assign(caller, await this.session());
      return this.guest || this.storedGuest ? (await this.loadGuest()).complete(caller) : caller;
    }

    /** Give the session's `{user, csrf}`. The last answer will do: its token fits no later user. */
    async session() {
      const asking = this.call(NOBODY, "GET", "thumbs-session", "csrf");
      return (this.#session = await asking.catch(() => this.#session));
    }

    async loadGuest() {
      const Guest = await addon("guests");
      return (this.guest ??= new Guest(this));
    }

    async #token() {
      const { token, tokenProvider } = this.settings;
      if (!tokenProvider) return token;
      try {
        const given = ((await inTime(() => window[tokenProvider]())) || "").trim();
        if (/[^!-~]|[<{"]/.test(given)) throw new Error("It returned text that is not a token.");
        return given;
      } catch (error) {
        warn(`got no token from ${tokenProvider}().`, error);
        throw new Failure({ code: "no_caller", detail: String(error) });
      }
    }

    async read(caller, items) {
      const query = items.map(idParameter).join("&");
      const path = `thumbs/${encodeURIComponent(items[0].type)}?${query}`;
      return (await this.call(caller, "GET", path, "results")).results;
    }

    /** A choice is false for no like, true for a plain one, or a reaction's name. */
    write(caller, { type, id }, choice) {
      const path = `thumbs/${encodeURIComponent(type)}`;
      const named = typeof choice === "string" ? { reaction: choice } : undefined;
      // Another origin costs a preflight for each URL, and a path cannot hold every id exactly.
      return this.sameOrigin && /^(?!\.\.?$)[\w.~-]+$/.test(id)
        ? this.call(caller, choice ? "PUT" : "DELETE", `${path}/${id}`, "liked", named)
        : this.call(caller, "PUT", path, "liked", { id, liked: Boolean(choice), ...named });
    }

    headers({ token, csrf }) {
      const headers = { Accept: "application/json" };
      if (token) headers.Authorization = `Bearer ${token}`;
      if (csrf) headers[this.settings.csrfHeader] = csrf;
      return headers;
    }

    /** Give the answer if it has the member `expected`, or throw a Failure. */
    async call(caller, method, path, expected, body) {
      const headers = this.headers(caller);
      if (body) headers["Content-Type"] = "application/json";
      const [response, answer] = await inTime(async (signal) => {
        const response = await fetch(new URL(path, this.base), {
          method,
          headers,
          body: JSON.stringify(body),
          keepalive: method !== "GET", // A like outlives a click on a link.
          // "no-store" would also keep the browser from remembering a preflight.
          cache: method === "GET" ? "no-store" : "default",
          signal,
        });
        return [response, await response.json().catch(() => null)];
      }).catch((error) => {
        throw new Failure({ detail: String(error) });
      });
      if (response.status === 204 && !expected) return;
      if (response.ok && answer?.[expected] !== undefined) return answer;
      if (response.status === 401 && caller.guest) this.guest.drop(caller.token);
      throw new Failure({
        status: response.redirected && !answer ? 401 : response.status, // A sign-in page.
        code: answer?.code,
        detail: answer?.detail,
        guests: answer?.guests,
        wait: Number(response.headers.get("Retry-After")) || 0,
      });
    }
  }

  // ---- Who is signed in, and what the server holds

  const clients = new Map();

  const parsed = new Promise((resolve) => {
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
    else resolve();
  });

  /** The server answers with an id's one spelling: 7 for 007, a UUID in lower case with dashes. */
  const spelling = (id) => id.toLowerCase().replace(/^0+|-/g, "");

  class Client {
    static for(settings) {
      const key = JSON.stringify({ ...settings, token: userOf(settings.token) });
      if (!clients.has(key)) clients.set(key, new Client(settings));
      const client = clients.get(key);
      if (client.api.settings.token !== settings.token) {
        client.api.settings.token = settings.token;
        client.refresh();
      }
      return client;
    }

    items = new Map();
    user; // Undefined until a token function or the server has said.
    stream; // What live.js makes, once a button is live.
    #asked = 0;
    #heard = 0;
    #stale = new Set();
    #timer;
    #retry = new Retry(() => {
      if (!document.hidden) for (const item of this.items.values()) if (item.unsure) item.load();
    });

    constructor(settings) {
      this.api = new Api(settings);
      if (!this.api.mustAsk) this.user = this.api.callerWith(settings.token).user;
    }

    item(type, id) {
      const key = JSON.stringify([type, id]);
      if (!this.items.has(key)) this.items.set(key, new Item(this, type, id));
      return this.items.get(key);
    }

    /** Ask who is signed in now. If it is someone else, what was known is not theirs. */
    async caller() {
      const turn = ++this.#asked;
      const caller = await this.api.callerNow();
      if (turn > this.#heard) {
        const before = this.user;
        [this.#heard, this.user] = [turn, caller.user];
        if (before === undefined) this.refresh(); // Nothing says whose states the page came with.
        else if (before !== caller.user) for (const item of this.items.values()) item.forget();
        if (before !== caller.user) this.stream?.plan();
      }
      return caller;
    }

    /** Find out whether the user has changed. Only the server knows that a session has ended. */
    async checkUser() {
      const { csrf } = await this.caller().catch(() => NOBODY);
      if (csrf) for (const item of this.items.values()) if (item.known.liked) item.load();
    }

    refresh() {
      this.#retry.reset();
      for (const item of this.items.values()) item.load();
    }

    /** Start following the items that have a live element, or look again at which those are. */
    follow(isLive) {
      if (isLive && this.stream === undefined) {
        this.stream = null;
        withAddon("live", (Stream) => (this.stream = new Stream(this)));
      }
      this.stream?.plan();
    }

    /** Read the item together with all others that need it at about the same time. */
    readSoon(item) {
      this.#stale.add(item);
      parsed.then(() => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#readStale());
      });
    }

    async #readStale() {
      if (!this.#stale.size) return;
      const caller = await this.caller().catch(() => NOBODY);
      if (caller !== NOBODY && caller.user !== this.user) return this.#readStale();
      const stale = [...this.#stale];
      this.#stale.clear();
      for (const type of new Set(stale.map((item) => item.type))) {
        const items = stale.filter((item) => item.type === type);
        while (items.length) {
          this.#read(caller, items.splice(0, fitting(items, MAX_IDS, idParameter).length));
        }
      }
    }

    async #read(caller, items) {
      const asked = items.map((item) => item.id);
      const versions = items.map((item) => item.beginRead());
      const answer = await this.api.read(caller, items).catch((failure) => failure);
      items = items.filter((item, n) => item.version === versions[n]); // Others know better.
      if (!items.length) return;
      if (answer instanceof Failure) this.#readFailed(caller, items, answer);
      else for (const item of items) this.#give(caller, item, answer, asked);
      if (items.some((item) => item.unsure)) this.#retry.later(answer.wait);
    }

    #give(caller, item, states, asked) {
      const found =
        states.find(({ id }) => id === item.id) ??
        states.find(({ id }) => spelling(id) === spelling(item.id));
      if (!found) return item.disable("gone");
      // On some types 007 is 7, and on others it is an item of its own, which may be absent.
      if (found.id !== item.id && asked.includes(found.id)) return this.#read(caller, [item]);
      const state = { ...found, ...item.heard };
      item.serverId = state.id;
      if (caller === NOBODY) item.doubt({ ...state, ...NOT_KNOWN });
      else if (state.live === false) item.doubt(state);
      else item.learn(state);
    }

    #readFailed(caller, items, failure) {
      if (failure.status === 400 && items.length > 1) {
        // Some id is bad. Halve the batch until it stands alone.
        const half = Math.ceil(items.length / 2);
        for (const some of [items.slice(0, half), items.slice(half)]) this.#read(caller, some);
      } else if (failure.status === 401 && caller.guest) {
        for (const item of items) item.load(); // As a visitor, now that the token is dropped.
      } else if (failure.aboutCaller && caller.token && !caller.guest) {
        warn("had its token refused.", failure.message);
        this.#read(NOBODY, items); // Public counts need none.
      } else if (failure.reason === "signIn" && caller !== NOBODY) {
        for (const item of items) item.learn({ liked: false, count: null });
      } else if (failure.refused && failure.reason === "broken") {
        for (const item of items) item.disable("broken", failure.message);
      } else {
        warn(`could not read its ${items[0].type} states.`, failure.message);
        for (const item of items) item.doubt();
      }
    }
  }

  // ---- The rule

  const NOT_KNOWN = { liked: null, reaction: null };

  /** The part of a state that is the same for everyone. */
  const totalsOf = ({ count, counts, score, views }) => ({ count, counts, score, views });

  /** Give the state as it will be once the server has the user's choice. */
  function withChoice(state, choice) {
    const reaction = choice === true ? Object.keys(state.counts ?? {})[0] : choice;
    const next = { ...state, liked: Boolean(choice), reaction: reaction || null };
    if (state.liked === null || state.count === null) return next;
    next.count = Math.max(state.count + next.liked - state.liked, 0);
    next.counts &&= Object.fromEntries(
      Object.entries(state.counts).map(([name, count]) => [
        name,
        Math.max(count + (name === next.reaction) - (name === state.reaction), 0),
      ]),
    );
    return next;
  }

  class Item {
    buttons = new Set();
    known = { ...NOT_KNOWN, count: null }; // What the server last said. Null is unknown.
    heard = null; // The totals that the stream gave since the last read began.
    wroteAt = -Infinity;
    unsure = false; // A call failed, so `known` may be out of date.
    disabled = null; // Or the key in TEXTS that says why.
    version = 0; // Rises with each call, so that an old answer never replaces a newer one.

    // The last click: `{choice, button, caller, confirmed, delayed}`. It is only ever sent as the
    // caller who made it, whoever signs in later.
    #intent = null;
    #sending = null;
    // A stray is a write that got no answer. Each choice that one carried: until when it may land.
    #strays = new Map();
    #retry = new Retry(() => this.#work());

    constructor(client, type, id) {
      Object.assign(this, { client, type, id, serverId: id });
    }

    /** What a button shows: the server's state, with the user's intent laid over it. */
    get view() {
      const intent = this.#open && this.#isCurrent(this.#intent) ? this.#intent : null;
      const state = intent ? withChoice(this.known, intent.choice) : this.known;
      const note = intent?.delayed ? "unconfirmed" : this.unsure ? "unknown" : null;
      return { ...state, note, disabled: this.disabled };
    }

    /** Whether a write is under way, or waits for its turn. */
    get writing() {
      return Boolean(this.#open || this.#sending);
    }

    load() {
      if (this.buttons.size) this.client.readSoon(this);
    }

    beginRead() {
      this.heard = null;
      return ++this.version;
    }

    learn({ liked, reaction = null, views = this.known.views, ...totals }) {
      const known = { liked, reaction, ...totalsOf(totals), views };
      this.#set({ known, unsure: false, disabled: null });
    }

    /** Keep the best guess, and show that it is one. */
    doubt(state = this.known) {
      const { liked, reaction = null } = this.known.liked === null ? state : this.known;
      this.#set({ known: { liked, reaction, ...totalsOf(state) }, unsure: true });
    }

    hear(state) {
      const heard = totalsOf(state);
      this.#set({ heard, known: { ...this.known, ...heard } });
    }

    disable(reason, fault) {
      if (fault) warn(`cannot use type="${this.type}" item="${this.id}".`, fault);
      this.#set({ known: { liked: false, count: null }, unsure: false, disabled: reason });
      this.client.follow();
    }

    forget() {
      this.version += 1;
      this.#set({ known: { ...this.known, ...NOT_KNOWN } });
      this.load();
    }

    /** Choose the reaction, or with none a plain like. If the user holds it, take it back. */
    async toggle(button, reaction) {
      const { liked, reaction: held } = this.view;
      const choice = reaction ? reaction !== held && reaction : !liked;
      const intent = (this.#intent = { choice, button });
      this.#set();
      try {
        intent.caller = await this.client.caller();
      } catch (failure) {
        return this.#refuse(intent, failure);
      }
      this.resume();
    }

    resume() {
      this.#retry.reset();
      this.#work();
    }

    /** The page is going, so the last intent cannot wait for its turn. */
    leave() {
      if (!this.#open?.caller || this.#intent === this.#sending) return;
      if (this.#sending) this.#stray(this.#sending);
      this.#send(this.#intent);
    }

    /** The intent, if the server has yet to confirm it. */
    get #open() {
      return this.#intent?.confirmed ? null : this.#intent;
    }

    #isCurrent({ caller }) {
      return !caller || caller.user === this.client.user;
    }

    /** Take the next step. One write runs at a time, so only a stray can arrive out of order. */
    async #work() {
      if (this.#sending) return;
      const intent = this.#intent;
      const strays = [...this.#strays.keys()];
      for (const [value, until] of this.#strays) if (until < Date.now()) this.#strays.delete(value);

      let wait;
      if (intent?.caller && (this.#open || strays.some((value) => value !== intent.choice))) {
        this.#sending = intent;
        wait = await this.#send(intent);
        this.#sending = null;
      } else if (strays.length) this.load();

      if (this.#open?.caller && this.#intent !== intent) this.#work();
      else if (this.#open?.caller || this.#strays.size) this.#retry.later(wait);
    }

    /** Send the intent once. Give the seconds that the server asks to wait, if it does. */
    async #send(intent) {
      const version = ++this.version;
      const answer = await this.#write(intent).catch((failure) => failure);
      this.wroteAt = performance.now();
      if (!(answer instanceof Failure)) return this.#confirm(intent, answer, version);
      if (answer.refused) return this.#refuse(intent, answer);
      this.#stray(intent);
      this.#delay(answer);
      return answer.wait;
    }

    async #write(intent) {
      const { api } = this.client;
      const write = () => api.write(intent.caller, this, intent.choice);
      try {
        return await write();
      } catch (failure) {
        if (!failure.aboutCaller) throw failure;
        const { user, token, guest } = intent.caller;
        const renewed =
          failure.guests && !token
            ? await (await api.loadGuest()).admit(intent.caller)
            : await this.client.caller().catch(() => NOBODY);
        if (renewed.user !== user || renewed.token === token) throw failure;
        intent.caller = renewed;
        if (!guest || renewed.token) return write();
        this.client.refresh(); // The guest is gone, and its likes too. A visitor is left.
        return this.#write(intent);
      }
    }

    #confirm(sent, state, version) {
      const open = this.#open;
      const met = open?.choice === sent.choice && open.caller?.user === sent.caller.user;
      if (met) {
        open.confirmed = true;
        this.#retry.reset();
      }
      const overlapped = this.version !== version; // A read meanwhile may have seen more.
      this.version += 1;
      if (overlapped || !this.#isCurrent(sent)) this.load();
      if (!this.#isCurrent(sent)) return;
      this.learn(state);
      if (met) open.button.confirmed(state);
    }

    #refuse(intent, failure) {
      const wasOpen = intent === this.#open;
      if (intent === this.#intent) this.#intent = null;
      if (failure.reason === "broken") this.disable("broken", failure.message);
      else this.#set();
      if (failure.aboutCaller) this.client.refresh();
      else this.load();
      if (wasOpen && this.#isCurrent(intent)) intent.button.refused(failure, intent.choice);
    }

    #stray({ choice }) {
      this.#strays.set(choice, Date.now() + STRAY_MS);
    }

    #delay(failure) {
      const open = this.#open;
      if (open && !open.delayed && this.#isCurrent(open)) {
        warn("will send a click again.", failure.message);
        open.delayed = true;
        open.button.delayed();
      }
      this.doubt();
    }

    #set(changes) {
      Object.assign(this, changes);
      for (const button of this.buttons) button.render();
    }
  }

  // ---- The elements

  /** The page shows one message at a time, in the top layer, where no ancestor can clip it. */
  const messages = {
    element: null,
    timer: undefined,

    show(element, content, { above }) {
      this.hide();
      if (!element.isConnected) return;
      this.element = element;
      element.classList.toggle("above", above);
      element.replaceChildren(content);
      element.showPopover?.();
      this.timer = setInterval(() => {
        if (!element.matches(":hover, :focus-within")) this.hide();
      }, MESSAGE_MS);
    },

    hide() {
      clearInterval(this.timer);
      const { element } = this;
      if (element?.matches(":focus-within")) element.getRootNode().querySelector("button").focus();
      if (element?.isConnected) element.togglePopover?.(false);
      element?.replaceChildren();
      this.element = null;
    },
  };

  const buttons = new Set();

  // After Back, the states in the page are as old as the page.
  const fromHistory = performance.getEntriesByType("navigation")[0]?.type === "back_forward";

  /** An element that shows the Item which its attributes name. */
  class ItemElement extends HTMLElement {
    static observedAttributes = [
      ...["type", "item", "label", "variant", "lang", "live", "emoji", "labels"],
      ...["api", "token", "token-provider", "csrf", "csrf-cookie", "csrf-header"],
    ];

    #item;
    #started = false;

    get source() {
      return this.#item;
    }

    get isLive() {
      return ![undefined, "false"].includes(this.setting("live"));
    }

    get language() {
      const { lang } = this.closest("[lang]") ?? document.documentElement;
      return /^zh\b/i.test(lang || navigator.language) ? "zh" : "en";
    }

    setting(name) {
      return this.getAttribute(name) ?? script?.getAttribute(`data-${name}`) ?? undefined;
    }

    connectedCallback() {
      buttons.add(this);
      this.bind();
    }

    disconnectedCallback() {
      buttons.delete(this);
      this.#unbind();
      // A node that only moves is back by then. One that returns later has missed reads.
      queueMicrotask(() => this.isConnected || (this.#item = undefined));
    }

    attributeChangedCallback() {
      if (buttons.has(this)) this.bind();
    }

    /** Join the Item that the attributes name now. */
    bind() {
      const before = this.#item;
      const [type, id] = [this.getAttribute("type"), this.getAttribute("item")];
      this.#unbind();
      this.#item = type && id ? Client.for(this.#settings).item(type, id) : undefined;
      this.#item?.buttons.add(this);
      if (this.#item && this.#item !== before) this.#start();
      this.#item?.client.follow(this.isLive);
      this.render();
    }

    #unbind() {
      this.#item?.buttons.delete(this);
      this.#item?.client.follow();
    }

    /** Take the state that the server put in the page, which holds only for the first item. */
    #start() {
      const item = this.#item;
      const state = this.#started ? undefined : this.#stateInPage;
      this.#started = true;
      if (state && item.known.count === null) item.learn(state);
      const agrees = ["count", "liked", "reaction"].every((k) => item.known[k] === state?.[k]);
      const whole = !this.needs || item.known[this.needs] !== undefined;
      // The server that made the page knows nothing of this browser's guest.
      const stale = fromHistory || this.hasAttribute("stale") || item.client.api.storedGuest;
      if (!agrees || !whole || stale) item.load();
    }

    get #stateInPage() {
      const [count, score, views] = ["count", "score", "views"].map((name) => {
        const number = parseInt(this.getAttribute(name), 10);
        return Number.isNaN(number) ? undefined : number;
      });
      if (!(count >= 0)) return undefined;
      const [liked, reaction] = [this.hasAttribute("liked"), this.getAttribute("reaction")];
      const counts = objectFrom(this.getAttribute("counts"));
      return { liked, reaction, count, counts, score, views };
    }

    get #settings() {
      return {
        api: this.setting("api") ?? DEFAULT_API,
        token: this.setting("token"),
        tokenProvider: this.setting("token-provider"),
        csrf: this.setting("csrf"),
        csrfCookie: this.setting("csrf-cookie"),
        csrfHeader: this.setting("csrf-header") ?? "X-CSRFToken",
        askSession: this.setting("ask-session") !== undefined,
      };
    }
  }

  class ThumbViews extends ItemElement {
    needs = "views"; // The member of a state that it cannot do without.
    #show;

    constructor() {
      super();
      withAddon("views", (showIn) => {
        this.#show = showIn(this);
        this.render();
      });
    }

    render() {
      this.#show?.();
    }
  }

  class ThumbButton extends ItemElement {
    /** Read every state again, and send now whatever waits. */
    static refresh() {
      for (const client of clients.values()) {
        client.refresh();
        client.stream?.resume();
        for (const item of client.items.values()) item.resume();
      }
    }

    #button;
    #forms; // What reactions.js makes. It is null while that loads, and false if it could not.
    #form;
    #pressed = { at: -Infinity };

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open", delegatesFocus: true });
      root.adoptedStyleSheets = [styles];
      root.innerHTML = MARKUP;
      this.#button = this.#part("button");
      this.#button.addEventListener("click", (event) => this.press(event));
      root.addEventListener("keydown", (event) => {
        if (event.repeat && event.key === "Enter") event.preventDefault();
      });
      this.#part("message").addEventListener("click", (event) => {
        event.stopPropagation(); // It is not a click on the card or link around the button.
        if (!event.target.href) event.preventDefault();
      });
    }

    get needs() {
      return ["reactions", "vote"].includes(this.getAttribute("variant")) ? "counts" : undefined;
    }

    render() {
      const view = this.source?.view ?? { liked: false, count: null };
      const form = this.#formFor(view);
      const [shown, wanted] = [this.shadowRoot.firstElementChild, form?.root ?? this.#button];
      const hadFocus = shown.matches(":focus-within");
      if (shown !== wanted) shown.replaceWith(wanted);
      if (form) form.render(view);
      else this.#renderPlain(view);
      if (shown !== wanted && hadFocus) this.focus();
    }

    /** Give the picker or the up/down form. The plain button stands in while there is none. */
    #formFor({ counts }) {
      if (this.needs && this.#forms === undefined) {
        const have = (forms) => {
          this.#forms = forms;
          this.render();
        };
        this.#forms = null;
        withAddon("reactions", have, () => have(false));
      }
      const Form = this.needs && counts && this.#forms?.[this.getAttribute("variant")];
      if (!Form) return undefined;
      if (!(this.#form instanceof Form) || this.#form.item !== this.source) {
        this.#form = new Form(this);
      }
      return this.#form;
    }

    #renderPlain(view) {
      const variant = this.getAttribute("variant") === "bookmark" ? "bookmark" : "like";
      const label = this.getAttribute("label") ?? this.#texts[variant];
      const count = variant === "like" ? view.count : null;
      this.describe(this.#button, { ...view, label, count });
      this.#button.classList.toggle("waiting", Boolean(this.needs) && this.#forms === null);
      this.#button.querySelector("path").setAttribute("d", ICONS[variant]);
    }

    /** Make a <button> show and say one choice: whether it is held, its count, and any doubt. */
    describe(button, { label, liked, count, note, disabled }) {
      const number = count?.toLocaleString() ?? "";
      const remark = this.#texts[disabled ?? note];
      const details = [number, remark].filter(Boolean).join(", ");
      button.disabled = !this.source || Boolean(disabled);
      button.title = remark ? `${label} (${remark})` : label;
      button.classList.toggle("unsure", Boolean(note));
      if (liked === null) button.removeAttribute("aria-pressed");
      else button.setAttribute("aria-pressed", liked);
      button.setAttribute("aria-label", details ? `${label} (${details})` : label);
      const place = button.querySelector("[part=count]");
      if (place) place.textContent = number || (note === "unknown" ? "?" : "");
    }

    press(event, reaction) {
      event.preventDefault(); // Or a link around the button would be followed.
      const last = this.#pressed;
      if (reaction === last.reaction && event.timeStamp - last.at < REPEAT_MS) return;
      this.#pressed = { reaction, at: event.timeStamp };
      messages.hide();
      this.source?.toggle(this, reaction);
    }

    confirmed(state) {
      if (messages.element === this.#part("message")) messages.hide();
      this.#emit("thumb-change", state);
    }

    delayed() {
      this.#say(this.#texts.retrying);
    }

    refused({ reason, status, code, wait }, choice) {
      if (reason === "retired") this.#form?.retire(choice);
      const text = this.#texts[reason].replace("{when}", () => this.#when(wait));
      this.#say(reason.startsWith("signIn") ? this.#signInLink(text) : text);
      this.#emit("thumb-error", { status, code });
    }

    #say(content) {
      const above = this.getBoundingClientRect().bottom > innerHeight - 120;
      messages.show(this.#part("message"), content, { above });
    }

    #when(seconds) {
      const [amount, unit] = seconds > 90 ? [seconds / 60, "minute"] : [seconds || 10, "second"];
      return new Intl.RelativeTimeFormat(this.language).format(Math.ceil(amount), unit);
    }

    #signInLink(text) {
      const signIn = this.setting("sign-in");
      if (!signIn) return text;
      const url = new URL(signIn, document.baseURI);
      const here = location.href.slice(url.origin === location.origin ? url.origin.length : 0);
      if (!url.searchParams.has("next")) url.searchParams.set("next", here);
      return Object.assign(document.createElement("a"), { href: url, textContent: text });
    }

    #emit(name, detail) {
      this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
    }

    #part(name) {
      return this.shadowRoot.querySelector(`[part=${name}]`);
    }

    get #texts() {
      return TEXTS[this.language];
    }
  }

  // ---- When to look again

  const refresh = () => document.hidden || ThumbButton.refresh();
  // Not every focus is a return: Firefox sends one as a page loads.
  addEventListener("blur", () => addEventListener("focus", refresh, { once: true }));
  addEventListener("online", () => ThumbButton.refresh());
  addEventListener("pageshow", (event) => event.persisted && ThumbButton.refresh());
  document.addEventListener("visibilitychange", refresh);

  addEventListener("pagehide", () => {
    for (const client of clients.values()) for (const item of client.items.values()) item.leave();
  });

  // No event tells of a sign-in or sign-out without a reload, but a click comes before most.
  let signInTimer;
  function checkUserSoon(event) {
    if (!buttons.size || event.composedPath().some((node) => buttons.has(node))) return;
    clearTimeout(signInTimer);
    signInTimer = setTimeout(() => clients.forEach((client) => client.checkUser()), SIGN_IN_MS);
  }
  addEventListener("click", checkUserSoon, { capture: true });
  addEventListener("keydown", (event) => event.key === "Escape" && messages.hide());

  const observer = new MutationObserver(() => buttons.forEach((button) => button.bind()));
  observer.observe(document.documentElement, { attributeFilter: ["lang"] });
  if (script) observer.observe(script, { attributes: true });

  const TOOLS = { Failure, NOBODY, Retry, clients, fitting, objectFrom, sheet, totalsOf, warn };

  customElements.define("thumb-button", ThumbButton);
  customElements.define("thumb-views", ThumbViews);
})();
