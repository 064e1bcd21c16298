extends RefCounted
## A body with a navigator and a follower, and what physics says that it has touched.

const World := preload("res://support/world.gd")
const KINDS := ["RigidBody3D", "CharacterBody3D", "Node3D"]
const STRATEGIES := [NavFollower3D.WAYPOINTS, NavFollower3D.LOOK_AHEAD, NavFollower3D.SMOOTHED]

var body: Node3D
var navigator := Navigator3D.new()
var follower := NavFollower3D.new()
var contacts := 0

var _query := PhysicsShapeQueryParameters3D.new()
var _last: Vector3


## Flyers pass through each other. Without a `shape`, the body is a sphere of half a metre.
func _init(parent, kind, at, strategy := NavFollower3D.LOOK_AHEAD, shape = null):
	body = ClassDB.instantiate(kind)
	body.position = at
	_last = at
	if body is CollisionObject3D:
		World.add_shape(body, shape if shape else World.sphere(0.5))
		body.collision_layer = 0
	else:
		_query.shape = World.sphere(0.5)
	if body is RigidBody3D:
		body.contact_monitor = true
		body.max_contacts_reported = 1
	follower.strategy = strategy
	body.add_child(navigator)
	body.add_child(follower)
	parent.add_child(body)


## Flies until all rest at their targets, or `seconds` are over.
static func fly(test, flyers, seconds):
	for _tick in int(seconds * Engine.physics_ticks_per_second):
		await test.physics_frames(1)
		var is_over = true
		for flyer in flyers:
			flyer.look_for_contact()
			is_over = is_over and flyer.has_landed()
		if is_over:
			return


func has_landed() -> bool:
	return navigator.is_target_reached() and follower.get_velocity().length() < 0.001


func look_for_contact():
	if body is RigidBody3D:
		contacts += body.get_contact_count()
	elif body is CharacterBody3D:
		contacts += body.get_slide_collision_count()
	elif body.global_position != _last:
		var space = body.get_world_3d().direct_space_state
		_query.transform.origin = _last
		_query.motion = body.global_position - _last
		contacts += int(space.cast_motion(_query)[0] < 1.0)
		_last = body.global_position


func describe() -> String:
	var values = [body.get_class(), follower.strategy, body.position, navigator.target_position]
	return "%s with strategy %d at %s, bound for %s" % values
