extends RefCounted
## Runs frames at a steady rate, and times each. Godot must run with --fixed-fps, so it never waits.

const FRAME_USEC := 16667


## The microseconds that the main thread spends on `work` and on the frame after it.
func frame(tree: SceneTree, work := func(): pass) -> int:
	var began = Time.get_ticks_usec()
	work.call()
	await tree.process_frame
	var spent = Time.get_ticks_usec() - began
	OS.delay_usec(maxi(FRAME_USEC - spent, 0))
	return spent


func frames(tree: SceneTree, count) -> Array:
	var times = []
	for _frame in count:
		times.append(await frame(tree))
	return times


static func quantile(values, share := 0.5):
	var sorted = values.duplicate()
	sorted.sort()
	return sorted[mini(int(share * sorted.size()), sorted.size() - 1)]
