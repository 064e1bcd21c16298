extends Node3D
## Tours a list of stops. It has no navigator: it asks the mapper for each leg directly.

@export var mapper: NavigationMapper3D
## The node whose children are the stops, in order.
@export var stops: Node3D
@export var speed := 2.0
## The room that it keeps round itself: enough for the biggest drone to follow it anywhere.
@export var clearance := 0.8

var _next_stop := 0
var _leg := Curve3D.new()
var _travelled := 0.0


func _physics_process(delta: float) -> void:
	if not mapper.is_baked():
		return
	if _travelled >= _leg.get_baked_length():
		_plan_leg()
	else:
		_travelled += speed * delta
		global_position = _leg.sample_baked(_travelled)


func _plan_leg() -> void:
	var stop := stops.get_child(_next_stop) as Node3D
	_next_stop = (_next_stop + 1) % stops.get_child_count()

	var settings := NavPathSettings.new()
	settings.agent_radius = clearance
	var result := mapper.find_path(global_position, stop.global_position, settings)
	if not result.path_found:
		push_warning("The target stops, with no way to %s. %s" % [stop.name, result.description])
		set_physics_process(false)
		return

	_leg.clear_points()
	for point in result.path:
		_leg.add_point(point)
	_travelled = 0.0
