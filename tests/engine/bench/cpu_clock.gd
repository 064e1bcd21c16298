extends Node
## Measures the CPU time of all the process's threads, which Linux gives in /proc. Elsewhere it
## measures the wall time from the start of each physics tick to the end of that frame's scripts.

const THREADS := "/proc/self/task"

var has_cpu_time := FileAccess.file_exists("/proc/self/schedstat")

var _at_start := {}
var _wall_usec := 0
var _tick_began := 0


func _ready():
	process_priority = 1 << 30
	set_process(not has_cpu_time)
	if not has_cpu_time:
		get_tree().physics_frame.connect(func(): _tick_began = Time.get_ticks_usec())


func _process(_delta):
	if _tick_began > 0:
		_wall_usec += Time.get_ticks_usec() - _tick_began
	_tick_began = 0


func start():
	_wall_usec = 0
	if has_cpu_time:
		_at_start = _nsec_by_thread()


## The time since start(). A thread that has ended meanwhile is not counted.
func elapsed_usec() -> float:
	if not has_cpu_time:
		return _wall_usec
	var now := _nsec_by_thread()
	var nsec := 0
	for thread in now:
		nsec += now[thread] - _at_start.get(thread, 0)
	return nsec / 1000.0


func _nsec_by_thread() -> Dictionary:
	var times := {}
	for thread in DirAccess.get_directories_at(THREADS):
		var file := FileAccess.open("%s/%s/schedstat" % [THREADS, thread], FileAccess.READ)
		if file:
			times[thread] = file.get_line().get_slice(" ", 0).to_int()
	return times
