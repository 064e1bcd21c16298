extends Node3D
## Works the wall when nobody else does, and keeps the score.

const Courier := preload("res://doors/courier.gd")
const BrickWall := preload("res://doors/brick_wall.gd")

var couriers: Array[Courier] = []
var deliveries := 0
var map_changes := 0

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var wall: BrickWall = $BrickWall
@onready var _figures: Label = %Figures


func _ready() -> void:
	couriers.assign($Couriers.get_children())
	for courier in couriers:
		courier.delivered.connect(func() -> void: deliveries += 1)
	mapper.map_changed.connect(func(_region: AABB) -> void: map_changes += 1)


func _process(_delta: float) -> void:
	_figures.text = "%d deliveries\n%d changes of the map" % [deliveries, map_changes]


func _on_wall_timer_timeout() -> void:
	if not mapper.is_baked():
		return
	if wall.is_whole():
		wall.blast(wall.global_position + Vector3(0, 2, 1.5))
	else:
		wall.rebuild()
