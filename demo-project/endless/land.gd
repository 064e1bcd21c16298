extends Node3D
## Makes hills and trees round the player, and frees those left behind.
## It never calls the mapper, which finds the colliders by itself.

const CHUNK := 32
## Chunks to each side of the player.
const REACH := 3
const TREES := 16

@export var player: Node3D
@export var tree: PackedScene
@export var grass: Material

var _noise := FastNoiseLite.new()
var _chunks: Dictionary[Vector2i, Node3D] = {}


func _ready() -> void:
	_noise.frequency = 0.012
	_noise.fractal_octaves = 2
	while _grow():
		pass


func _physics_process(_delta: float) -> void:
	_grow()


func height_at(x: float, z: float) -> float:
	return 7.0 * _noise.get_noise_2d(x, z)


## Adds one missing chunk, and tells whether there was one.
func _grow() -> bool:
	var middle := Vector2i((Vector2(player.position.x, player.position.z) / CHUNK).round())
	var near := Rect2i(middle, Vector2i.ONE).grow(REACH)
	for cell: Vector2i in _chunks.keys():
		if not near.grow(1).has_point(cell):
			_chunks[cell].queue_free()
			_chunks.erase(cell)
	for x in range(near.position.x, near.end.x):
		for z in range(near.position.y, near.end.y):
			if not _chunks.has(Vector2i(x, z)):
				_chunks[Vector2i(x, z)] = _make_chunk(Vector3(x, 0.0, z) * CHUNK)
				return true
	return false


func _make_chunk(middle: Vector3) -> Node3D:
	var chunk := MeshInstance3D.new()
	chunk.position = middle
	chunk.mesh = _make_hills(middle)
	chunk.material_override = grass
	chunk.create_trimesh_collision()
	var random := RandomNumberGenerator.new()
	random.seed = hash(middle)
	for _index in TREES:
		var plant: Node3D = tree.instantiate()
		var at := Vector3(random.randf() - 0.5, 0.0, random.randf() - 0.5) * CHUNK
		plant.position = at + Vector3.UP * height_at(middle.x + at.x, middle.z + at.z)
		plant.scale = Vector3.ONE * random.randf_range(0.8, 1.5)
		chunk.add_child(plant)
	add_child(chunk)
	return chunk


func _make_hills(middle: Vector3) -> Mesh:
	var plane := PlaneMesh.new()
	plane.size = Vector2.ONE * CHUNK
	plane.subdivide_width = 15
	plane.subdivide_depth = 15
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_smooth_group(-1)
	for corner in plane.get_faces():
		surface.add_vertex(
			corner + Vector3.UP * height_at(middle.x + corner.x, middle.z + corner.z)
		)
	surface.generate_normals()
	return surface.commit()
