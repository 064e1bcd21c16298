extends "res://automation/check.gd"
## The horde must close in, neither crowd may touch the town, and a click must shoot a walker.

const Horde := preload("res://horde/horde.gd")
const SECONDS := 3.0
## How far the average walker must get towards the player, in metres.
const GAIN := 3.0
## One agent in this many is tested in each tick, and others in the next.
const STRIDE := 60
## How much thinner than an agent its probe is.
const TOLERANCE := 0.03

var _demo: Horde
var _contacts := 0
var _shot: Array[int] = []


func _initialize() -> void:
	_demo = await open("res://horde/horde.tscn")
	_demo.walker_shot.connect(func(id: int) -> void: _shot.append(id))
	await fly(0.5)
	var walkers_before := _demo.walkers.get_positions()
	var flyers_before := _demo.flyers.get_positions()
	await fly(SECONDS, _watch)
	var gain := _gain(_demo.walkers, walkers_before)
	var flyers_gain := _gain(_demo.flyers, flyers_before)
	var has_shot := await _shoot_nearest()
	var is_drawn := _is_drawn(_demo.walkers, 10000) and _is_drawn(_demo.flyers, 2000)
	print("Walkers gained %.1f m and flyers %.1f m; %d contacts." % [gain, flyers_gain, _contacts])
	print("The shot removed its walker: %s. All are drawn: %s." % [has_shot, is_drawn])
	conclude(
		minf(gain, flyers_gain) > GAIN and _contacts == 0 and has_shot and is_drawn,
		"the horde closed in, touched nothing, and lost the walker that was shot"
	)


func _watch() -> void:
	var capsule := CapsuleShape3D.new()
	var walker := _demo.walkers.settings
	# A walker's feet may reach into a step.
	var step := (_demo.get_node("NavigationMapper3D") as NavigationMapper3D).data.step_height
	capsule.radius = walker.agent_radius - TOLERANCE
	capsule.height = walker.agent_height - step
	_count_contacts(_demo.walkers, capsule, step + capsule.height / 2.0)
	var sphere := SphereShape3D.new()
	sphere.radius = _demo.flyers.settings.agent_radius - TOLERANCE
	_count_contacts(_demo.flyers, sphere, 0.0)


func _count_contacts(crowd: NavCrowd3D, shape: Shape3D, lift: float) -> void:
	var space := _demo.get_world_3d().direct_space_state
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	query.collision_mask = Horde.TOWN
	var positions := crowd.get_positions()
	for index in range(Engine.get_physics_frames() % STRIDE, positions.size(), STRIDE):
		query.transform.origin = positions[index] + Vector3.UP * lift
		_contacts += space.intersect_shape(query, 1).size()


## How much nearer the average agent is to where its target is now.
func _gain(crowd: NavCrowd3D, before: PackedVector3Array) -> float:
	var target := crowd.target_node.global_position
	var now := crowd.get_positions()
	var sum := 0.0
	for index in now.size():
		sum += before[index].distance_to(target) - now[index].distance_to(target)
	return sum / now.size()


## Clicks on the walker that is nearest to the player. The one that is hit must go, and no other.
func _shoot_nearest() -> bool:
	var ids := _demo.walkers.get_ids()
	var distances: Array[float] = []
	for place in _demo.walkers.get_positions():
		distances.append(place.distance_to(_demo.player.global_position))
	var nearest := ids[distances.find(distances.min())]
	var chest := _demo.walkers.get_agent_position(nearest) + Vector3.UP * 1.2
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.position = root.get_camera_3d().unproject_position(chest)
	for is_pressed: bool in [true, false]:
		event.pressed = is_pressed
		root.push_input(event, true)
	await fly(0.1)
	var gone := Array(ids).filter(func(id: int) -> bool: return not _demo.walkers.has_agent(id))
	return _shot.size() == 1 and gone == _shot


func _is_drawn(crowd: NavCrowd3D, count: int) -> bool:
	var instances := crowd.multimesh_instance.multimesh.instance_count
	return crowd.get_agent_count() == count and instances == count
