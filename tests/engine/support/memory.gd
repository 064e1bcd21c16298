extends RefCounted
## How much memory the game takes.


## Of the whole process on Linux. Elsewhere only the engine's own memory is known.
static func resident_megabytes():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with("VmRSS:"):
			return line.to_int() / 1024.0
	return OS.get_static_memory_usage() / 1e6
