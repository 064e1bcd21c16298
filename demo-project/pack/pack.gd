extends Node3D
## Sends a pack at one target. With blocking on, a hunter that has stopped is a cost to the others'
## paths, so they go round it. With blocking off, they jostle for room behind it.

const Hunter := preload("res://common/tint.gd")
const HUNTER := preload("res://pack/hunter.tscn")
const HUNTING_COLOR := Color(0.208, 0.878, 1.0)
const BLOCKING_COLOR := Color(1.0, 0.361, 0.4)
const SPACING := 1.3

@export var count := 20

var hunters: Array[Hunter] = []

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var target: Node3D = $Target
@onready var switch: CheckButton = %Blocking
@onready var _figures: Label = %Figures


func _ready() -> void:
	release()


func _process(_delta: float) -> void:
	var there := hunters.filter(
		func(hunter: Hunter) -> bool: return hunter.navigator.is_target_reached()
	)
	_figures.text = "%d of %d\n%.0f°" % [there.size(), count, widest_gap()]


## Starts again from the den.
func release() -> void:
	for hunter in hunters:
		hunter.queue_free()
	hunters.clear()
	for index in count:
		var hunter: Hunter = HUNTER.instantiate()
		hunter.position = Vector3(-floori(index / 4.0), 0, index % 4 - 1.5) * SPACING
		hunter.color = HUNTING_COLOR
		$Den.add_child(hunter)
		hunter.navigator.block_after_duration = switch.button_pressed
		hunter.navigator.blocking_changed.connect(_on_blocking_changed.bind(hunter))
		hunter.navigator.target_node = target
		hunters.append(hunter)
	($Again as Timer).start()


## The widest way out that the pack leaves its target, in degrees.
func widest_gap() -> float:
	var bearings: Array[float] = []
	for hunter in hunters:
		var offset := hunter.global_position - target.global_position
		bearings.append(atan2(offset.z, offset.x))
	bearings.sort()
	var widest := bearings[0] + TAU - bearings[-1]
	for index in bearings.size() - 1:
		widest = maxf(widest, bearings[index + 1] - bearings[index])
	return rad_to_deg(widest)


func _on_blocking_changed(is_blocking: bool, hunter: Hunter) -> void:
	hunter.color = BLOCKING_COLOR if is_blocking else HUNTING_COLOR
