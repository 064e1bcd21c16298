extends RefCounted
## Terrains for the height mapper.


## Mountains from 0 to 1, the same for the same seed.
static func image(side, noise_seed := 1) -> Image:
	var noise = FastNoiseLite.new()
	noise.seed = noise_seed
	noise.frequency = 3.0 / side
	var heights = PackedFloat32Array()
	for index in side * side:
		heights.append(0.5 + 0.6 * noise.get_noise_2d(index % side, index / side))
	return Image.create_from_data(side, side, false, Image.FORMAT_RF, heights.to_byte_array())


## A height mapper with these properties, which bakes only when it is told to.
static func mapper(parent, values := {}):
	var node = NavHeightMapper3D.new()
	node.auto_bake = NavHeightMapper3D.BAKE_NEVER
	for key in values:
		assert(key in node, "NavHeightMapper3D has no " + key)
		node.set(key, values[key])
	parent.add_child(node)
	return node


static func baked(parent, values := {}):
	var node = mapper(parent, values)
	node.bake(false)
	await node.bake_finished
	return node


## The collider that an image stands for.
static func collider(parent, heights: Image, corner, size, height_scale):
	var shape = HeightMapShape3D.new()
	shape.map_width = heights.get_width()
	shape.map_depth = heights.get_height()
	shape.map_data = heights.get_data().to_float32_array()
	var gaps = Vector3(shape.map_width - 1, 1, shape.map_depth - 1)
	var body = StaticBody3D.new()
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = shape
	body.scale = Vector3(size.x, height_scale, size.y) / gaps
	body.position = corner + Vector3(size.x, 0, size.y) / 2
	parent.add_child(body)
	return body
