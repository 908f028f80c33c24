/*
 * A visitor with no account, on a type that allows guests. The token is got at the first click,
 * and every button and tab of the origin shares it through localStorage.
 */
"use strict";

document.currentScript.provide(({ NOBODY, clients, warn }) => {
  const ANNOUNCE_MS = 3000;

  const unstored = new Map(); // Tokens that last only as long as the page, as storage is blocked.
  const asking = new Map();
  const dropped = new Set();

  /** Run a task while no other tab does. Plain HTTP and blocked storage have no locks. */
  async function alone(name, task) {
    let result;
    await navigator.locks?.request(name, () => (result = task())).catch(() => {});
    return result ?? task();
  }

  /** Another tab may see localStorage late, but sees a lock's name at once. */
  function announce(key, token) {
    return new Promise((announced) => {
      const hold = () => {
        announced();
        return new Promise((release) => setTimeout(release, ANNOUNCE_MS));
      };
      if (!navigator.locks) announced();
      else navigator.locks.request(`${key} ${token}`, { mode: "shared" }, hold).catch(announced);
    });
  }

  async function announcedToken(key) {
    const { held = [] } = (await navigator.locks?.query().catch(() => {})) ?? {};
    return held.find(({ name }) => name.startsWith(`${key} `))?.name.slice(key.length + 1);
  }

  function readAgain() {
    for (const client of clients.values()) client.refresh();
  }

  return class Guest {
    #offered; // The user and the token of the last merge.

    constructor(api) {
      this.api = api;
      this.key = api.guestKey;
    }

    get token() {
      return unstored.get(this.key) ?? this.api.storedGuest;
    }

    /** Let a visitor act as this browser's guest. A user who is signed in inherits its likes. */
    async complete(caller) {
      if (!this.token) return caller;
      if (!(await this.#isSignedIn(caller))) return this.#asGuest(caller);
      this.#merge(caller, this.token);
      return caller;
    }

    /** Make a guest of a visitor whom the server has asked to become one. */
    async admit(visitor) {
      if (!asking.has(this.key)) {
        const getting = alone(this.key, () => this.#getToken());
        asking.set(this.key, getting.finally(() => asking.delete(this.key)));
      }
      await asking.get(this.key);
      return this.#asGuest(visitor);
    }

    drop(token) {
      dropped.add(token);
      if (unstored.get(this.key) === token) unstored.delete(this.key);
      if (this.api.storedGuest === token) localStorage.removeItem(this.key);
    }

    #asGuest({ user }) {
      return { user, token: this.token, guest: true };
    }

    async #isSignedIn({ token, csrf, user }) {
      if (token || !csrf) return Boolean(token);
      if (this.api.settings.askSession) return Boolean(user);
      // If nobody can say, try the session: the server asks for a guest if there is none.
      return (await this.api.session())?.user !== "";
    }

    async #getToken() {
      if (this.token) return;
      let token = await announcedToken(this.key);
      if (!token || dropped.has(token)) {
        ({ token } = await this.api.call(NOBODY, "POST", "guests", "token"));
      }
      if (this.token) return; // Another tab was first.
      try {
        localStorage.setItem(this.key, token);
      } catch {
        unstored.set(this.key, token);
      }
      await announce(this.key, token);
    }

    async #merge(caller, token) {
      const offer = `${caller.user} ${token}`;
      if (this.#offered === offer) return;
      this.#offered = offer;
      try {
        await this.api.call(caller, "POST", "users/me/merge", undefined, { guest: token });
        this.drop(token);
        readAgain();
      } catch (failure) {
        warn("could not move a guest's likes to the user.", failure.message);
        if (failure.status === 400) this.drop(token);
        else if (!failure.refused) this.#offered = undefined;
      }
    }
  };
});
