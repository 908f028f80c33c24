// Replaces fetch with calls that wait until a test moves them. The server behind them is real.
(() => {
  const realFetch = fetch.bind(window);
  const calls = [];
  Math.random = () => 0.5;

  window.fetch = (url, { signal, ...options }) =>
    new Promise((resolve, reject) => calls.push({ url, options, resolve, reject }));

  async function deliver(call) {
    const response = await realFetch(call.url, call.options);
    const answer = await response.json();
    const { ok, status, headers } = response;
    call.response = { ok, status, headers, json: async () => answer };
  }

  const drop = (call) => calls.splice(calls.indexOf(call), 1);
  const moves = {
    // To the server, or if it has been there, back to the page.
    async advance(call) {
      if (!call.response) return deliver(call);
      call.resolve(call.response);
      drop(call);
    },
    lose(call) {
      call.reject(new TypeError("Lost"));
      drop(call);
    },
    // A gateway gives up, but the request may still reach the server.
    giveUp(call) {
      call.resolve({ ok: false, status: 503, headers: new Headers(), json: async () => null });
    },
  };

  window.network = {
    async move(name, fraction) {
      if (calls.length) await moves[name](calls[Math.floor(fraction * calls.length)]);
    },

    /** Finish the calls that wait, newest first. Give how many there were. */
    async drain() {
      const waiting = [...calls].reverse();
      for (const call of waiting) while (calls.includes(call)) await moves.advance(call);
      return waiting.length;
    },
  };
})();
