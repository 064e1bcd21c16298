extends "res://test_case.gd"
## The base of the cases that play ordinary scenes with default settings.

const World := preload("res://support/world.gd")
const Walker := preload("res://support/walker.gd")
const Strider := preload("res://support/strider.gd")


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


func ground(side := 30.0, parent = self):
	return World.slab(parent, Vector3(side, 1, side), Vector3.ZERO)


## A mapper with every default, once it has its map.
func default_mapper(parent = self):
	var mapper = NavigationMapper3D.new()
	parent.add_child(mapper)
	await mapper.bake_finished
	return mapper


## Bakes, and prepares the map for the usual walker, so that no search waits for a thread.
func ready_for_walkers(size := Vector3(30, 20, 30)):
	var mapper = await World.baked_with(self, {}, size)
	mapper.find_path(Vector3.ZERO, Vector3.ZERO, World.walker())
	return mapper


## Waits for a condition, for at most so many seconds of the game, and checks that it came.
func until(condition: Callable, seconds := 10.0, message := "") -> bool:
	for _tick in int(seconds * Engine.physics_ticks_per_second):
		if condition.call():
			break
		await physics_frames(1)
	return check(condition.call(), message)


## The same for work on other threads, which takes real time.
func eventually(condition: Callable, message := "") -> bool:
	var began = Time.get_ticks_msec()
	while not condition.call() and Time.get_ticks_msec() - began < 30000:
		await physics_frames(1)
	return check(condition.call(), message)


## Gives work on other threads that should not happen the time to show.
func linger():
	for _tick in 40:
		OS.delay_msec(5)
		await physics_frames(1)


func is_blocked(mapper, point) -> bool:
	return mapper.get_blocking(mapper.world_to_voxel(point)) == 1.0
