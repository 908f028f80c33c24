#!lua
-- Take some views. Each shows its tickets, counts against its address's limit, and is added to the
-- open slice unless its viewer was seen lately.
--
-- KEYS  meta; the views' state, open slice, sealed slice, stored counts, viewers and limits; then
--       per view: the item's count of likes, and its tickets
-- ARGV  the database; the most items that may wait; seconds for which a viewer is remembered; the
--       limit's requests and its window in ms; per view: tickets, whom they must stand for, the
--       item, the address's bucket ('' for no limit), the viewer's bucket, and the viewer's
--       digest ('' to count nothing)
-- Reply {'ok', mark, code, number, ...}  per view, with the codes below
--       {'new'}, {'closed', ms}          the shard has no mark, or was closed ms ago
local REPEATED, COUNTED = 0, 1 -- The number is the item's views.
local NO_ITEM, FULL, NO_TICKET, MISS = 2, 3, 4, 5
local LIMITED = -1 -- There is room again in that number of ms.

local call, tonumber, abs = redis.call, tonumber, math.abs
local meta, state, open, sealed, stored, viewers, limits = unpack(KEYS, 1, 7)
local remembered, requests = tonumber(ARGV[3]), tonumber(ARGV[4])
local time = call('TIME')
local now = tonumber(time[1])
local owner, opened, closed_at = unpack(call('HMGET', meta, 'owner', 'mark', 'closed_at'))
if owner and owner ~= ARGV[1] then
  return redis.error_reply('OWNER ' .. owner)
elseif not opened then
  return {'new'}
elseif closed_at then
  return {'closed', abs(now * 1000 + math.floor(time[2] / 1000) - closed_at)}
end
local mark, open_id, last_id = unpack(call('HMGET', state, 'mark', 'open', 'last'))
local room = ARGV[2] - call('HLEN', open) - call('HLEN', sealed)

-- Limits are neither saved nor replicated.
local function is_limited(address)
  redis.set_repl(redis.REPL_NONE)
  local made = call('HINCRBY', limits, address, '1')
  if made == 1 then
    call('PEXPIRE', limits, ARGV[5], 'LT')
  end
  redis.set_repl(redis.REPL_ALL)
  return made > requests
end

-- A bucket has its viewers oldest first, each as 4 bytes of time and 6 of digest.
local ENTRY, KEPT, packed_now = 10, 31, struct.pack('>I4', now)
local function is_new(bucket, digest)
  local seen, first = call('HGET', viewers, bucket) or '', 1
  while first < #seen and abs(now - struct.unpack('>I4', seen, first)) >= remembered do
    first = first + ENTRY
  end
  if seen:find(digest, first, true) then
    return false
  end
  call('HSET', viewers, bucket, seen:sub(first):sub(-ENTRY * KEPT) .. packed_now .. digest)
  return true
end

local function take(likes, item, address, bucket, digest)
  local cached = call('GET', likes) or ''
  if address ~= '' and is_limited(address) then
    return LIMITED, math.max(call('PTTL', limits), 1)
  elseif cached == '-' or cached:find(',u,', 1, true) then -- Absent, or not listed.
    return NO_ITEM, 0
  end
  local views = call('HGET', stored, item)
  if not views then
    return MISS, 0
  elseif digest ~= '' and room <= 0 and call('HEXISTS', open, item) == 0 then
    return FULL, 0
  end
  views = views + (call('HGET', sealed, item) or 0)
  if digest == '' or not is_new(bucket, digest) then
    return REPEATED, views + (call('HGET', open, item) or 0)
  end
  if not open_id then -- A slice is named at its first view, so a copy of it has the same id.
    open_id = string.format('%d', math.max(now * 1000000 + time[2], (last_id or 0) + 1))
    call('HSET', state, 'open', open_id, 'last', open_id)
  end
  local waiting = call('HINCRBY', open, item, '1')
  room = waiting == 1 and room - 1 or room
  return COUNTED, views + waiting
end

local reply, k = {'ok', mark or ''}, 8
for a = 6, #ARGV, 6 do
  local tickets, code, number = tonumber(ARGV[a]), nil, 0
  for n = 1, tickets do
    local ticket = call('GET', KEYS[k + n])
    if ticket ~= 'service' and ticket ~= ARGV[a + 1] then
      code = NO_TICKET
    end
  end
  if not code then
    code, number = take(KEYS[k], unpack(ARGV, a + 2, a + 5))
  end
  k = k + 1 + tickets
  reply[#reply + 1] = code
  reply[#reply + 1] = number
end
call('EXPIRE', viewers, remembered) -- After a repeat too, so that a WAIT covers what it repeats.
return reply
