-- The requests that wrk sends. benchmarks/wrk.py sets the options and reads the line of totals.
local ffi = require('ffi')
ffi.cdef('struct moment { long s, ns; }; int clock_gettime(int, struct moment *);')
local moment = ffi.new('struct moment')
local function now()
  ffi.C.clock_gettime(1, moment) -- Monotonic.
  return tonumber(moment.s) + tonumber(moment.ns) / 1e9
end

local PAGE = 20 -- The items that a page shows.
local options, callers, bodies, started = {}, {}, {}, nil
totals = {sent = 0, ok = 0, failed = 0, writes = 0, changed = 0, net = 0, seconds = 0, cpu = 0}
local totals = totals

-- Callers

local function browser(origin, site) -- What Chromium adds to the button's fetch.
  return table.concat({
    'Connection: keep-alive',
    'Pragma: no-cache',
    'Cache-Control: no-cache',
    'sec-ch-ua: "Chromium";v="140", "Not=A?Brand";v="24"',
    'sec-ch-ua-mobile: ?0',
    'sec-ch-ua-platform: "Linux"',
    'User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko)'
      .. ' Chrome/140.0.0.0 Safari/537.36',
    'Accept: application/json',
    'Origin: ' .. origin,
    'Sec-Fetch-Site: ' .. site,
    'Sec-Fetch-Mode: cors',
    'Sec-Fetch-Dest: empty',
    'Referer: ' .. origin .. '/',
    'Accept-Encoding: gzip, deflate, br, zstd',
    'Accept-Language: en-US,en;q=0.9',
    '',
  }, '\r\n')
end

local function call(method, path, caller, body)
  local more = body and 'Content-Type: application/json\r\nContent-Length: ' .. #body .. '\r\n'
    or (method == 'PUT' or method == 'POST') and 'Content-Length: 0\r\n' or ''
  return method .. ' ' .. path .. ' HTTP/1.1\r\nHost: 127.0.0.1\r\n' .. caller.client .. caller.own
    .. more .. '\r\n' .. (body or '')
end

local function in_turn(list)
  return list[1 + (totals.sent - 1) % #list]
end

local function caller()
  return in_turn(callers)
end

-- Requests

local function item()
  return 1 + math.floor(options.items * math.random() ^ options.skew)
end

local function states(count, draw)
  local ids = {}
  for i = 1, count do
    ids[i] = draw(i)
  end
  return call('GET', options.path .. '?ids=' .. table.concat(ids, ','), caller())
end

local kinds = {}

function kinds.like()
  return call('PUT', options.path .. '/' .. item(), caller())
end

local liked, oldest, newest, writes = {}, 1, 0, 0
function kinds.spread() -- Four in five are likes. The fifth takes back a like made a while ago.
  writes = writes + 1
  if writes % 5 == 0 and newest - oldest > 100 then
    local who, path = unpack(liked[oldest])
    liked[oldest], oldest = nil, oldest + 1
    return call('DELETE', path, who)
  end
  local path = options.path .. '/' .. item()
  if writes % 5 == 1 then
    newest = newest + 1
    liked[newest] = {caller(), path}
  end
  local more = bodies[1] and in_turn(bodies)
  if options.in_query then
    return call('PUT', path .. more, caller())
  end
  return call('PUT', path, caller(), more)
end

function kinds.one_item() -- Every user likes it, then every user unlikes it, and so on.
  local pass = math.floor((totals.sent - 1) / #callers)
  return call(pass % 2 == 0 and 'PUT' or 'DELETE', options.path, caller())
end

function kinds.view() -- By a visitor at a new address, so that each counts.
  local n = math.random(2 ^ 24)
  local address = string.format('10.%d.%d.%d', n / 65536 % 256, n / 256 % 256, n % 256)
  local visitor = {client = caller().client, own = 'X-Forwarded-For: ' .. address .. '\r\n'}
  return call('POST', '/api/v1/views/blog/' .. item(), visitor)
end

function kinds.get()
  return call('GET', options.path, caller())
end

function kinds.anonymous()
  return wrk.format('GET', options.path)
end

function kinds.states()
  return states(options.ids or PAGE, item)
end

function kinds.every_item()
  return states(options.ids, function(i)
    return 1 + ((totals.sent - 1) * options.ids + i) % options.items
  end)
end

function kinds.batch()
  return call('POST', options.path, caller(), in_turn(bodies))
end

function kinds.mix() -- Twenty reads to a write.
  return totals.sent % 21 == 0 and kinds.spread() or kinds.states()
end

function kinds.soak()
  local draw = math.random(100)
  if draw <= 45 then
    return kinds.spread()
  elseif draw <= 65 then
    return wrk.format('GET', options.path .. '/' .. item())
  elseif draw <= 90 then
    return kinds.states()
  end
  local lists = {'blogs', 'blogs', 'thumbs/blog/' .. item() .. '/users', 'users/me/thumbs', 'rankings/blog'}
  return call('GET', '/api/v1/' .. lists[math.random(#lists)], caller())
end

-- wrk's hooks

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
  local clients = {
    program = '',
    host_page = browser(options.host_site, 'cross-site'),
    own_page = browser('http://127.0.0.1', 'same-origin'),
  }
  for line in io.lines(options.folder .. '/callers') do
    local tab = line:find('\t', 1, true)
    local own = line:sub(tab + 1):gsub('\t', '\r\n')
    callers[#callers + 1] = {client = clients[line:sub(1, tab - 1)], own = own .. '\r\n'}
  end
  for line in io.lines(options.folder .. '/bodies') do
    bodies[#bodies + 1] = line
  end
  collectgarbage()
end

-- Sending ends before wrk does, so that every request is answered and the counts can be exact.
local allowed = 0
function delay()
  if not started then
    started, totals.cpu = now(), os.clock()
  end
  local elapsed = now() - started
  local due = options.rate and allowed / options.rate or elapsed
  if allowed < options.most and math.max(due, elapsed) <= options.seconds then
    allowed = allowed + 1
    return math.max(math.floor((due - elapsed) * 1000), 0)
  end
  if totals.ok + totals.failed == allowed then
    wrk.thread:stop()
    io.stderr:write('finished\n')
  end
  return 1e7
end

function request()
  if not started then -- wrk asks for one request before the run, to look at it.
    return wrk.format()
  end
  totals.sent = totals.sent + 1
  return kinds[options.kind]()
end

function response(status, _, body)
  totals.seconds = now() - started
  if status < 200 or status > 299 then
    totals.failed = totals.failed + 1
    return
  end
  totals.ok = totals.ok + 1
  if options.kind == 'view' then
    totals.writes = totals.writes + 1
    totals.changed = totals.changed + (body:find('"counted":true', 1, true) and 1 or 0)
  end
  local _, last = body:find('"changed":', 1, true)
  local step = last and options.kind ~= 'batch' and body:find('"liked":false', 1, true) and -1 or 1
  while last do
    totals.writes = totals.writes + 1
    if body:sub(last + 1, last + 4) == 'true' then
      totals.changed, totals.net = totals.changed + 1, totals.net + step
    end
    _, last = body:find('"changed":', last, true)
  end
end

function done(_, latency)
  local sum = threads[1]:get('totals')
  print(sum.ok, sum.sent - sum.ok, sum.writes, sum.changed, sum.net, sum.seconds,
    os.clock() - sum.cpu, latency:percentile(50) / 1000, latency:percentile(99) / 1000)
end
