extends RefCounted
## The real levels of the optional test data.

const World := preload("res://support/world.gd")
const SCALES := {zdm2 = 0.125, dutility = 0.125}


## A level's triangles in metres. If it is missing, the test is skipped and there are none.
static func faces(test, level) -> PackedVector3Array:
	var path = test.shared_path("data/levels/%s.obj" % level)
	if path.is_empty():
		test.skip("the level %s.obj is not here" % level)
		return PackedVector3Array()
	return read(path)


static func read(path) -> PackedVector3Array:
	var level = path.get_file().get_basename()
	var triangles = PackedVector3Array()
	var corners = PackedVector3Array()
	for line in FileAccess.get_file_as_string(path).split("\n"):
		var words = line.strip_edges().split(" ", false)
		if line.begins_with("v "):
			var corner = Vector3(float(words[1]), float(words[2]), float(words[3]))
			corners.append(corner * SCALES.get(level, 1.0))
		elif line.begins_with("f "):
			for last in range(3, words.size()):
				# Godot's front faces wind the other way.
				for word in [1, last, last - 1]:
					var index = int(words[word].get_slice("/", 0))
					triangles.append(corners[index - 1 if index > 0 else index])
	return triangles


## Adds the level as a two-sided collider, and bakes it.
static func baked(test, triangles, voxel_size := 0.25):
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces(triangles)
	shape.backface_collision = true
	World.body(test, shape)
	var mapper = World.mapper(test)
	mapper.data.voxel_size = voxel_size
	mapper.auto_fit = true
	mapper.bake()
	await mapper.bake_finished
	await test.get_tree().physics_frame
	return mapper


## A random point up to 2 m in front of a random triangle.
static func point_near(triangles, random) -> Vector3:
	var first = random.randi_range(0, triangles.size() / 3 - 1) * 3
	var corners = triangles.slice(first, first + 3)
	var normal = (corners[2] - corners[0]).cross(corners[1] - corners[0]).normalized()
	return (corners[0] + corners[1] + corners[2]) / 3 + normal * random.randf() * 2
