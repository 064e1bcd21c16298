extends "res://test_case.gd"
## The base of the bake's cases: small scenes, and a mapper of 0.25 m voxels to bake them.

const VOXEL := 0.25
## The voxels in a cube of one metre that lies on the grid.
const CUBE := 64

var _owned: Array[RID] = []


func _exit_tree() -> void:
	for rid in _owned:
		PhysicsServer3D.free_rid(rid)


## A mapper that bakes only when it is told to.
func add_mapper(size := Vector3(8, 8, 8), parent: Node = self) -> NavigationMapper3D:
	var mapper := NavigationMapper3D.new()
	mapper.auto_bake = NavigationMapper3D.BAKE_NEVER
	mapper.data = NavigationMapData.new()
	mapper.data.size = size
	parent.add_child(mapper)
	return mapper


func box(size := Vector3.ONE) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


## Gives `body`, by default a static one, a shape and a place.
func add_body(
	shape: Shape3D, place: Transform3D, body: CollisionObject3D = null, parent: Node = self
) -> CollisionObject3D:
	if body == null:
		body = StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.transform = place
	parent.add_child(body)
	return body


func add_cube(
	centre: Vector3, body: CollisionObject3D = null, parent: Node = self
) -> CollisionObject3D:
	return add_body(box(), Transform3D(Basis.IDENTITY, centre), body, parent)


## A static body with no node. The caller keeps `shape` alive.
func add_server_body(shape: Shape3D, place: Transform3D) -> RID:
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(body, shape.get_rid())
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, place)
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	_owned.append(body)
	return body


## Bakes, waits, and fails the test unless that succeeded.
func bake(mapper: NavigationMapper3D, on_thread := true) -> bool:
	var error: int = mapper.bake(on_thread)
	if error == OK:
		error = await mapper.bake_finished
	return check_eq(error, OK, mapper.get_bake_message())


func blocked_count(mapper: NavigationMapper3D) -> int:
	return mapper.data.get_stats().blocked


func is_blocked(mapper: NavigationMapper3D, point: Vector3) -> bool:
	return mapper.get_blocking(mapper.world_to_voxel(point)) == 1.0


## The errors that `bake_finished` carries from now on.
func watch(mapper: NavigationMapper3D) -> Array[int]:
	var errors: Array[int] = []
	mapper.bake_finished.connect(func(error: int) -> void: errors.append(error))
	return errors
