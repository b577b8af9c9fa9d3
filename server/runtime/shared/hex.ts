/** Lua for carrying bytes through a client that would decode them as text or as JSON. */
export function withHex(script: string): string {
  return `
    local function toHex(s) return 'x' .. s:gsub('.', function(c) return string.format('%02x', c:byte()) end) end
    local function fromHex(s) return (s:sub(2):gsub('..', function(h) return string.char(tonumber(h, 16)) end)) end
    ${script}`;
}
