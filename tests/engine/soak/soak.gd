extends SceneTree
## Runs the storm for some minutes. The arguments are the minutes and the seed.

const Memory := preload("res://support/memory.gd")
const Storm := preload("storm.gd")
const FRAMES := 600
## How much more memory the last quarter of the scenes may leave than the second quarter.
const MOST_GROWTH := 1.1


func _initialize():
	await process_frame
	var arguments = OS.get_cmdline_user_args()
	var storm = Storm.new()
	storm.random.seed = int(arguments[1])
	root.add_child(storm)
	var objects = []
	var megabytes = []
	while storm.problems.is_empty() and Time.get_ticks_msec() < float(arguments[0]) * 60000:
		await storm.blow(FRAMES)
		objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
		megabytes.append(Memory.resident_megabytes())
		var row = [Time.get_ticks_msec() / 1000, storm.asked, storm.paths]
		print(
			"%d s: %d requests, %d paths, %d objects, %d MB" % (row + [objects[-1], megabytes[-1]])
		)
	var problems = storm.problems + _growth(objects, "objects") + _growth(megabytes, "MB")
	problems.slice(0, 10).map(func(problem): print("Failure: ", problem))
	if problems.is_empty():
		print("Success: %d scenes of %d agents." % [objects.size(), storm.agent_count])
	quit(mini(problems.size(), 1))


func _growth(values, unit):
	var quarter = values.size() / 4
	if quarter == 0:
		return []
	var early = values.slice(quarter, 2 * quarter).max()
	var late = values.slice(-quarter).min()
	return ["it grew from %d to %d %s" % [early, late, unit]] if late > early * MOST_GROWTH else []
