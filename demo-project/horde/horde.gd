extends Node3D
## One NavCrowd3D of walkers chases the player, and one of flyers follows a lure. No agent is a
## node: each is an id, and an instance of a MultiMesh.

signal walker_shot(id: int)

const Player := preload("res://horde/player.gd")
const Shapes := preload("res://horde/shapes.gd")
const Tube := preload("res://common/tube.gd")
## The physics layer of the town.
const TOWN := 1
## How far the street along the town's wall is from the middle.
const EDGE := 85.0
const SPACING := 1.1
const HEAD_START := 22.0
const SLOWEST := 2.8
const FASTEST := 4.5
const LURE_SPEED := 6.0
const SHOT_RANGE := 400.0
const BLAST_RADIUS := 9.0
const BLAST_SPEED := 14.0

@export var count := 10000
## From the slowest walker to the fastest.
@export var colors: Gradient

var _random := RandomNumberGenerator.new()
var _pointer := Vector2.ZERO
var _is_trigger_held := false
var _is_shot_due := false
var _shot_count := 0
var _tick_began_usec := 0
var _tick_msec := 0.0

@onready var walkers: NavCrowd3D = $Walkers
@onready var flyers: NavCrowd3D = $Flyers
@onready var player: Player = $Player
@onready var _lure: PathFollow3D = $Flight/Lure
@onready var _muzzle: Marker3D = $Player/Muzzle
@onready var _tracer: Tube = $Tracer
@onready var _reload: Timer = $Reload
@onready var _figures: Label = %Figures


func _ready() -> void:
	_random.seed = 1
	walkers.multimesh_instance.multimesh.mesh = Shapes.walker()
	flyers.multimesh_instance.multimesh.mesh = Shapes.flyer()
	set_physics_process(false)


## Times the tick that has just ended. The crowds move in it, after every `_physics_process`.
func _process(_delta: float) -> void:
	if _tick_began_usec > 0:
		_tick_msec = lerpf(_tick_msec, (Time.get_ticks_usec() - _tick_began_usec) / 1000.0, 0.05)
		_tick_began_usec = 0


func _physics_process(delta: float) -> void:
	_tick_began_usec = Time.get_ticks_usec()
	_lure.progress += LURE_SPEED * delta
	if _reload.is_stopped():
		_tracer.visible = _is_shot_due or _is_trigger_held
		if _tracer.visible:
			_shoot()


func _unhandled_input(event: InputEvent) -> void:
	var mouse := event as InputEventMouse
	if mouse:
		_pointer = mouse.position
	var button := event as InputEventMouseButton
	if button and button.button_index == MOUSE_BUTTON_LEFT:
		_is_trigger_held = button.pressed
		_is_shot_due = _is_shot_due or button.pressed
	if event.is_action_pressed(&"ui_select"):
		_blast(player.global_position)


func _on_bake_finished(error: Error) -> void:
	# Leaving the scene cancels a bake.
	if error == OK:
		_populate()


func _populate() -> void:
	# The player may have gone back to the menu since the bake ended.
	if not is_inside_tree():
		return
	var places := _free_places()
	var starts := PackedVector3Array()
	for index in count:
		starts.append(places[floori(float(index) * places.size() / count)])
	for id in walkers.add_agents(starts):
		_vary(id)
	set_physics_process(true)
	player.route = $Route


## A loose grid of points in the streets, away from the player.
func _free_places() -> PackedVector3Array:
	var space := get_world_3d().direct_space_state
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = SphereShape3D.new()
	query.collision_mask = TOWN
	var places := PackedVector3Array()
	var side := floori(2.0 * EDGE / SPACING)
	for index in side * side:
		var cell := Vector3(index % side, 0.0, floori(float(index) / side))
		var jitter := Vector3(_random.randf(), 0.0, _random.randf()) * 0.4
		var place := (cell + jitter) * SPACING - Vector3(EDGE, 0.0, EDGE)
		query.transform.origin = place + Vector3.UP * 0.55
		var is_far := place.distance_to(player.global_position) > HEAD_START
		if is_far and space.intersect_shape(query, 1).is_empty():
			places.append(place)
	return places


## Gives a walker a speed of its own, and a colour that goes with it.
func _vary(id: int) -> void:
	var share := _random.randf()
	walkers.set_agent_speed(id, lerpf(SLOWEST, FASTEST, share))
	walkers.set_agent_color(id, colors.sample(share))


## Shoots from the player at whatever is under the pointer.
func _shoot() -> void:
	_is_shot_due = false
	_reload.start()
	var camera := get_viewport().get_camera_3d()
	var aim: Vector3 = _trace(camera.global_position, camera.project_ray_normal(_pointer)).position
	var from := _muzzle.global_position
	var hit := _trace(from, from.direction_to(aim))
	_tracer.draw([from, hit.position])
	if hit.has("id"):
		walkers.remove_agent(hit.id)
		_add_at_edge()
		_shot_count += 1
		walker_shot.emit(hit.id)


## The `position` at which a ray ends, and the `id` of the walker there if there is one.
func _trace(from: Vector3, direction: Vector3) -> Dictionary:
	var to := from + direction * SHOT_RANGE
	var query := PhysicsRayQueryParameters3D.create(from, to, TOWN)
	# Walls don't stop a crowd's ray, so it ends where the physics ray does.
	to = get_world_3d().direct_space_state.intersect_ray(query).get("position", to)
	var hit := walkers.intersect_ray(from, to)
	return hit if hit else {"position": to}


func _blast(centre: Vector3) -> void:
	for id in walkers.get_agents_in_sphere(centre, BLAST_RADIUS):
		var away := centre.direction_to(walkers.get_agent_position(id))
		walkers.push_agent(id, away * BLAST_SPEED)


func _add_at_edge() -> void:
	var place := Vector3(_random.randf_range(-EDGE, EDGE), 0.0, EDGE)
	var id := walkers.add_agent(place.rotated(Vector3.UP, _random.randi_range(0, 3) * PI / 2.0))
	_vary(id)


func _refresh() -> void:
	var counts: Array[int] = [walkers.get_agent_count(), flyers.get_agent_count(), _shot_count]
	_figures.text = "%d\n%d\n%d\n" % counts + "%.1f ms" % _tick_msec
