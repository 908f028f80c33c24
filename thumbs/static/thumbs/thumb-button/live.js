/*
 * Live counts: one stream of server-sent events for all the page's `live` elements. It is read
 * with fetch, since an EventSource can send no token.
 */
"use strict";

document.currentScript.provide(({ NOBODY, Retry, fitting, totalsOf, warn }) => {
  const MAX_ITEMS = 200;
  const PLAN_MS = 100; // Elements that come and go together cost one new stream.
  const SILENCE_MS = 40000; // The server sends a heartbeat every 15 s.
  const SETTLE_MS = 1200; // After a write, how long the stream may still give older totals.
  const MAX_STREAMS = 3; // A browser allows a server six HTTP/1.1 connections, for all its pages.

  const keyOf = ({ type, serverId }) => `${type}:${serverId}`;
  const toParameter = (item) =>
    String(new URLSearchParams({ item: keyOf(item) })).replaceAll("%3A", ":");

  /** How far the item's nearest live element is from the window, in pixels. */
  function distanceOf(item) {
    const distances = [...item.buttons].map((element) => {
      const { top, bottom, width } = element.getBoundingClientRect();
      return element.isLive && width ? Math.max(top - innerHeight, -bottom, 0) : Number.MAX_VALUE;
    });
    return Math.min(...distances);
  }

  /** Give each line of a body, and call `alive` whenever something arrives. */
  async function* linesOf(response, alive) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      alive();
      const lines = (rest + read.value).split(/\r?\n/);
      rest = lines.pop();
      yield* lines;
    }
  }

  /** Among pages that are visible together, those that came last have the streams. */
  class Turn {
    #id = Math.random();
    #newer = new Set();
    #channel;

    constructor(origin, onLost) {
      this.#channel = new BroadcastChannel(`thumb-streams ${origin}`);
      this.#channel.postMessage({ id: this.#id, wants: true });
      this.#channel.onmessage = ({ data: { id, wants } }) => {
        if (!wants) this.#newer.delete(id);
        else if (this.#newer.add(id).size === MAX_STREAMS) onLost();
      };
    }

    get isLost() {
      return this.#newer.size >= MAX_STREAMS;
    }

    end() {
      this.#channel.postMessage({ id: this.#id, wants: false });
      this.#channel.close();
    }
  }

  return class Stream {
    #watched = []; // The Items that the stream is for.
    #user;
    #turn;
    #connection; // An AbortController, while a stream is open or opening.
    #refusedToken;
    #pauseMs = 1000; // Between a stream's end and the next. The server sets it with `retry:`.
    #retry = new Retry(() => this.#connect());
    #planTimer;
    #pauseTimer;
    #heldTimers = new Map();

    constructor(client) {
      this.client = client;
      document.addEventListener("visibilitychange", () => document.hidden && this.#watch([]));
      document.addEventListener("prerenderingchange", () => this.plan());
      addEventListener("pagehide", () => this.#watch([]));
      addEventListener("scroll", () => this.plan(), { capture: true, passive: true });
      this.plan();
    }

    /** Look soon at which items are to be followed. */
    plan() {
      clearTimeout(this.#planTimer);
      this.#planTimer = setTimeout(() => this.#choose(), PLAN_MS);
    }

    /** The tab or the network is back, so wait no longer to connect. */
    resume() {
      if (!this.#connection) this.#watch([]);
      this.plan();
    }

    /** Follow every live item, or if one request cannot name them all, those nearest the window. */
    #choose() {
      if (document.hidden || document.prerendering) return this.#watch([]);
      const live = [...this.client.items.values()].filter(
        (item) => !item.disabled && [...item.buttons].some((element) => element.isLive),
      );
      let wanted = fitting(live, MAX_ITEMS, toParameter);
      let needed = wanted;
      if (wanted.length < live.length) {
        const distances = new Map(live.map((item) => [item, distanceOf(item)]));
        live.sort((one, other) => distances.get(one) - distances.get(other));
        wanted = fitting(live, MAX_ITEMS, toParameter);
        needed = wanted.filter((item, place) => place === 0 || distances.get(item) === 0);
      }
      const isCurrent =
        this.#user === this.client.user &&
        needed.every((item) => this.#watched.includes(item)) &&
        this.#watched.every((item) => live.includes(item));
      if (!isCurrent) this.#watch(wanted);
    }

    #watch(items) {
      [this.#watched, this.#user] = [items, this.client.user];
      this.#turn?.end();
      const { origin } = this.client.api.base;
      this.#turn = items.length ? new Turn(origin, () => this.#restart()) : null;
      this.#restart();
    }

    #restart() {
      this.#connection?.abort();
      this.#connection = undefined;
      this.#retry.reset();
      clearTimeout(this.#pauseTimer);
      if (this.#watched.length) this.#connect();
    }

    #pause() {
      this.#pauseTimer = setTimeout(() => this.#connect(), this.#pauseMs);
    }

    async #connect() {
      if (this.#turn.isLost) {
        for (const item of this.#watched) if (!item.unsure) item.load(); // Unsure ones back off.
        return this.#pause();
      }
      const connection = (this.#connection = new AbortController());
      const failure = await this.#listen(connection).catch((error) => ({ error }));
      if (this.#connection !== connection) return; // It was closed on purpose.
      this.#connection = undefined;
      connection.abort();
      if (!failure) return this.#pause();
      warn("lost its stream, and will connect again.", failure.error ?? failure.status);
      this.#retry.later(failure.wait);
    }

    /** Read one stream to its end. Give `{status, wait}` if the server gave none. */
    async #listen(connection) {
      const { api } = this.client;
      let caller = await this.client.caller().catch(() => NOBODY);
      if (caller.guest || (caller.token && caller.token === this.#refusedToken)) caller = NOBODY;
      connection.signal.throwIfAborted();
      this.#user = this.client.user;

      let silence;
      const alive = () => {
        clearTimeout(silence);
        silence = setTimeout(() => connection.abort(), SILENCE_MS);
      };
      try {
        alive();
        const url = new URL(`streams?${this.#watched.map(toParameter).join("&")}`, api.base);
        const headers = { ...api.headers(caller), Accept: "text/event-stream, application/json" };
        // "no-store" would cost a preflight each time, and the answer forbids caching anyway.
        const response = await fetch(url, { headers, signal: connection.signal });
        if (!response.ok || !response.headers.get("Content-Type")?.includes("event-stream")) {
          return this.#refusal(response, caller);
        }
        for await (const line of linesOf(response, alive)) this.#take(line);
      } finally {
        clearTimeout(silence);
      }
    }

    #refusal({ status, headers }, caller) {
      if (status === 401 || status === 403) this.#refusedToken = caller.token;
      // One bad type or id spoils a stream. A read finds it and disables it, which leaves it out.
      if (status === 400 || status === 404) for (const item of this.#watched) item.load();
      return { status, wait: Number(headers.get("Retry-After")) || 0 };
    }

    #take(line) {
      const [, field, value] = /^(data|retry): ?(.*)/s.exec(line) ?? [];
      if (field === "retry") this.#pauseMs = Number(value) || this.#pauseMs;
      if (field !== "data") return;
      const state = JSON.parse(value);
      this.#retry.reset();
      if (state.live === false) return; // It lacks the latest changes, which we may have.
      for (const item of this.#watched) {
        if (item.type === state.type && item.serverId === state.id) this.#give(item, state);
      }
    }

    /**
     * Around a write, nothing says whether the stream's totals hold it, so the count would jump.
     * Wait until it has settled, and then ask the server if they differ from what it answered.
     */
    #give(item, state, wasHeld = false) {
      clearTimeout(this.#heldTimers.get(item));
      const wait = item.writing ? SETTLE_MS / 4 : item.wroteAt + SETTLE_MS - performance.now();
      if (wait > 0) {
        this.#heldTimers.set(item, setTimeout(() => this.#give(item, state, true), wait));
      } else if (!wasHeld) {
        item.hear(state);
      } else if (JSON.stringify(totalsOf(state)) !== JSON.stringify(totalsOf(item.known))) {
        item.load();
      }
    }
  };
});
