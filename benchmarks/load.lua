-- The requests that wrk sends. benchmarks/wrk.py sets the options and reads the line of totals.
local ffi = require('ffi')
ffi.cdef('struct moment { long s, ns; }; int clock_gettime(int, struct moment *);')
local moment = ffi.new('struct moment')
local function now()
  ffi.C.clock_gettime(0, moment)
  return tonumber(moment.s) + tonumber(moment.ns) / 1e9
end

local options, tokens, bodies, sent, started = {}, {}, {}, 0, nil
totals = {ok = 0, failed = 0, changed = 0, net = 0, seconds = 0}

local function item() -- With skew 1 all are as likely; with 4, 1% of the items get 32% of the draws.
  return 1 + math.floor(options.items * math.random() ^ options.skew)
end

local function ids(count)
  local drawn = {}
  for i = 1, count do
    drawn[i] = item()
  end
  return table.concat(drawn, ',')
end

local function call(method, path, user, body)
  local length = body and 'Content-Type: application/json\r\nContent-Length: ' .. #body .. '\r\n'
  return method .. ' ' .. path .. ' HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: '
    .. options.scheme .. ' ' .. tokens[user] .. '\r\n' .. (length or '') .. '\r\n' .. (body or '')
end

local function any_user()
  return math.random(#tokens)
end

local function next_user()
  return 1 + (sent - 1) % #tokens
end

local liked, liked_first, liked_last = {}, 1, 0
local kinds = {}

function kinds.spread() -- Four in five are likes. The fifth takes back a like made a while ago.
  if sent % 5 == 0 and liked_last - liked_first > 100 then
    local user, path = unpack(liked[liked_first])
    liked[liked_first], liked_first = nil, liked_first + 1
    return call('DELETE', path, user)
  end
  local user, path = any_user(), options.path .. item()
  if sent % 5 == 1 then
    liked_last = liked_last + 1
    liked[liked_last] = {user, path}
  end
  return call('PUT', path, user)
end

function kinds.one_item() -- Every user likes it, then every user unlikes it, and so on.
  return call(math.floor((sent - 1) / #tokens) % 2 == 0 and 'PUT' or 'DELETE', options.path, next_user())
end

function kinds.each_user_likes()
  return call('PUT', options.path .. item(), next_user())
end

function kinds.each_user_reads()
  return call('GET', options.path .. (1 + (sent - 1) % options.items), next_user())
end

function kinds.get()
  return call('GET', options.path, any_user())
end

function kinds.anonymous()
  return wrk.format('GET', options.path)
end

function kinds.states()
  return call('GET', options.path .. ids(100), any_user())
end

function kinds.batch()
  return call('POST', options.path, 1, bodies[1 + (sent - 1) % #bodies])
end

function kinds.mixed()
  local draw, api = math.random(100), '/api/v1/'
  if draw <= 45 then
    return call(draw <= 33 and 'PUT' or 'DELETE', api .. 'thumbs/blog/' .. item(), any_user())
  elseif draw <= 65 then
    return wrk.format('GET', api .. 'thumbs/blog/' .. item())
  elseif draw <= 90 then
    return call('GET', api .. 'thumbs/blog?ids=' .. ids(20), any_user())
  end
  local lists = {'blogs', 'blogs', 'thumbs/blog/' .. item() .. '/users', 'users/me/thumbs', 'rankings/blog'}
  return call('GET', api .. lists[math.random(#lists)], any_user())
end

local threads = {}
function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  for _, argument in ipairs(args) do
    local name, value = argument:match('([^=]+)=(.*)')
    options[name] = tonumber(value) or value
  end
  math.randomseed(options.seed)
  for line in io.lines(options.tokens) do
    tokens[#tokens + 1] = line
  end
  if options.bodies then
    for line in io.lines(options.bodies) do
      bodies[#bodies + 1] = line
    end
  end
end

-- Sending ends before wrk does, so that every request is answered and the counts can be exact.
local allowed = 0
function delay()
  started = started or now()
  allowed = allowed + 1
  local elapsed = now() - started
  local due = options.rate and allowed / options.rate or elapsed
  if allowed > options.most or math.max(due, elapsed) > options.seconds then
    return 1e7
  end
  return math.max(math.floor((due - elapsed) * 1000), 0)
end

function request()
  sent = started and sent + 1 or 1 -- wrk asks for one request before the run, to look at it.
  local made = kinds[options.kind]()
  sent = started and sent or 0
  return made
end

function response(status, _, body)
  totals.seconds = now() - started
  if status >= 200 and status < 300 then
    totals.ok = totals.ok + 1
  else
    totals.failed = totals.failed + 1
  end
  local from = 1
  while true do
    local first, last = body:find('"changed":true', from, true)
    if not first then
      break
    end
    totals.changed = totals.changed + 1
    local unliked = options.kind ~= 'batch' and body:find('"liked":false', 1, true)
    totals.net, from = totals.net + (unliked and -1 or 1), last
  end
  if totals.ok + totals.failed == sent and (allowed > options.most or totals.seconds > options.seconds) then
    totals.unanswered = 0
    wrk.thread:stop()
    io.stderr:write('finished\n')
  else
    totals.unanswered = sent - totals.ok - totals.failed
  end
end

function done(summary, latency)
  local sum, errors = threads[1]:get('totals'), summary.errors
  print(sum.ok, sum.failed + (sum.unanswered or 0) + errors.connect + errors.read + errors.write,
    sum.changed, sum.net, sum.seconds, latency:percentile(50) / 1000, latency:percentile(99) / 1000)
end
