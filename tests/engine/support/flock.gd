extends Node3D
## Moves agents as a script for NavigationAgent3D would, and watches what becomes of them.

const World := preload("res://support/world.gd")

var speed := 5.0
var navigators := []
## The least distance that there has been between two agents.
var closest := INF


## A crowd is chaotic, so the frame in which a path comes must not depend on the machine's speed.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


## `values` are the navigator's properties.
func add(at, target, values := {}):
	var navigator = World.agent(self, at)
	navigator.avoidance_enabled = true
	for key in values:
		assert(key in navigator, "Navigator3D has no " + key)
		navigator.set(key, values[key])
	if target != null:
		navigator.target_position = target
	navigator.velocity_computed.connect(_move.bind(navigator.get_parent()))
	navigators.append(navigator)
	return navigator


func places():
	return navigators.map(func(navigator): return navigator.get_parent().global_position)


## Waits until `condition` holds for every navigator, and returns whether it did in time.
func until_all(condition, seconds):
	for _tick in int(seconds * Engine.physics_ticks_per_second):
		await get_tree().physics_frame
		if navigators.all(condition):
			return true
	return false


func arrive(seconds):
	return await until_all(func(navigator): return navigator.is_target_reached(), seconds)


func _physics_process(_delta):
	var all = places()
	for index in all.size():
		for other in index:
			closest = minf(closest, all[index].distance_to(all[other]))
		var navigator = navigators[index]
		if not navigator.is_navigation_finished():
			navigator.velocity = all[index].direction_to(navigator.get_next_path_position()) * speed


## By position, so that nothing but avoidance keeps the bodies apart and off the walls.
func _move(velocity, body):
	body.global_position += velocity * get_physics_process_delta_time()
