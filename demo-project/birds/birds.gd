extends Node3D
## Birds cross a mountain range on a height grid, whose heights come from a function.

const Bird := preload("res://common/tint.gd")
const BIRD := preload("res://birds/bird.tscn")

@export var count := 14
@export var noise: FastNoiseLite
@export var peak_height := 260.0
## From the cheapest cell to the dearest.
@export var heat: Gradient

var birds: Array[Bird] = []
var crossings := 0

var _random := RandomNumberGenerator.new()

@onready var mapper: NavHeightMapper3D = $NavHeightMapper3D
@onready var _land: MeshInstance3D = $Land
@onready var _figures: Label = %Figures


func _ready() -> void:
	_random.seed = 1
	mapper.height_provider = height_at
	_land.mesh = _land_mesh(128)
	for index in count:
		var bird: Bird = BIRD.instantiate()
		bird.position = _place_on_side(index % 2 * 2 - 1)
		bird.color = Color.from_hsv(0.5 + 0.15 * index / count, 0.25, 1.0)
		add_child(bird)
		bird.navigator.path_ready.connect(_on_path_ready)
		bird.navigator.target_reached.connect(_turn_back.bind(bird))
		bird.navigator.target_position = _place_on_side(-signf(bird.position.x))
		birds.append(bird)


## A range from north to south, which sinks to plains at either side.
func height_at(x: float, z: float) -> float:
	var across := maxf(0.0, 1.0 - pow(x / 470.0, 2.0))
	return peak_height * across * pow(maxf(0.0, 0.55 + 0.75 * noise.get_noise_2d(x, z)), 2.0)


func _place_on_side(side: float) -> Vector3:
	return Vector3(side * 470.0, 30.0, _random.randf_range(-450.0, 450.0))


func _turn_back(bird: Bird) -> void:
	crossings += 1
	bird.navigator.target_position = _place_on_side(-signf(bird.position.x))


func _land_mesh(side: int) -> Mesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for z in side + 1:
		for x in side + 1:
			var share := Vector2(x, z) / side
			var at := Vector2(mapper.position.x, mapper.position.z) + share * mapper.size
			surface.set_uv(share)
			surface.add_vertex(Vector3(at.x, height_at(at.x, at.y), at.y))
			if x < side and z < side:
				for offset: int in [0, 1, side + 1, 1, side + 2, side + 1]:
					surface.add_index(z * (side + 1) + x + offset)
	surface.generate_normals()
	return surface.commit()


## Paints each cell by what a metre over it costs.
func _on_bake_finished(_error: Error) -> void:
	var side := mapper.samples_per_dimension
	var image := Image.create_empty(side, side, false, Image.FORMAT_RGB8)
	for z in side:
		for x in side:
			var toll := mapper.get_cell_cost(Vector2i(x, z)) - 1.0
			image.set_pixel(x, z, heat.sample(toll / mapper.altitude_weight))
	var material := _land.material_override as StandardMaterial3D
	material.albedo_texture = ImageTexture.create_from_image(image)


func _on_path_ready(result: NavPathResult) -> void:
	_figures.text = "%.0f m in %d µs\n%d" % [result.length, result.cpu_usec, crossings]
