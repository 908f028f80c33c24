// Likes on Express or Fastify: node server.js FRAMEWORK PORT REDIS_SOCKET REDIS_DB
// Two processes, each of which pipelines its script calls. Nothing is ever cold, and nothing syncs.
const cluster = require("node:cluster");
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const Redis = require("ioredis");

const [framework, port, path, db] = process.argv.slice(2);
const ROUTE = "/api/v1/thumbs/blog/:id";

function serve() {
  const redis = new Redis({ path, db: Number(db), enableAutoPipelining: true });
  redis.defineCommand("like", { numberOfKeys: 6, lua: readFileSync(`${__dirname}/like.lua`, "utf8") });

  const setTo = (liked) => async (request, response) => {
    const token = (request.headers.authorization ?? "").slice("Bearer ".length);
    const [user] = token.split(".");
    const { id } = request.params;
    const now = Date.now();
    const [status, changed, count] = await redis.like(
      `token:${createHash("sha256").update(token).digest("hex")}`,
      `limit:${user}`,
      `limit:${request.ip}`,
      `likes:${user}`,
      `count:${id}`,
      `slice:${Math.floor(now / 10_000)}`,
      user,
      id,
      liked ? 1 : -1,
      now,
    );
    const state = { type: "blog", id, liked, count, live: true, changed: changed === 1 };
    return response.status(status).send(status === 200 ? state : {});
  };

  const app = require(framework)();
  app.put(ROUTE, setTo(true));
  app.delete(ROUTE, setTo(false));
  app.listen({ host: "127.0.0.1", port: Number(port) });
}

if (cluster.isPrimary) {
  cluster.fork();
  cluster.fork();
} else {
  serve();
}
