-- For wrk: posts the lines of a file in turn, and ends with a summary in JSON.
local requests, sent = {}, 0

function init(args)
    for body in io.lines(args[1]) do
        requests[#requests + 1] = wrk.format("POST", nil, nil, body)
    end
end

function request()
    sent = sent + 1
    return requests[sent % #requests + 1]
end

function done(summary, latency)
    local errors = 0
    for _, count in pairs(summary.errors) do
        errors = errors + count
    end
    print(string.format('{"requests": %d, "seconds": %f, "errors": %d, "median_ms": %f, "p99_ms": %f}',
                        summary.requests, summary.duration / 1e6, errors,
                        latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
