extends RefCounted
## How the benchmarks time a query.


## The median of three passes.
static func mean_usec(pairs, query):
	var passes = []
	for _pass in 3:
		var began = Time.get_ticks_usec()
		for pair in pairs:
			query.call(pair[0], pair[1])
		passes.append(float(Time.get_ticks_usec() - began) / pairs.size())
	passes.sort()
	return passes[1]
