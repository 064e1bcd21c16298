extends "res://common/tint.gd"
## Walks its round until it sees an intruder. Then it takes cover and flanks, by turns.
##
## This script only chooses the query. The navigator finds the place, and the follower goes there.

enum State { PATROL, COVER, FLANK }

const CAPTIONS: Array[String] = ["Patrol", "Cover", "Flank"]

@export var mapper: NavigationMapper3D
## A place that the intruder can't see.
@export var cover: NavPlaceQuery
## A place in range, with a clear shot.
@export var flank: NavPlaceQuery

var state := State.PATROL
## The eyes of whoever is in the yard, or null.
var intruder: Node3D

@onready var eyes: Marker3D = $Eyes
@onready var _caption: Label3D = $Caption
@onready var _hold: Timer = $Hold


func _physics_process(_delta: float) -> void:
	if state == State.PATROL:
		if intruder and mapper.is_visible(eyes.global_position, intruder.global_position):
			_enter(State.COVER)
	elif not intruder:
		_enter(State.PATROL)
	elif navigator.is_navigation_finished() and _hold.is_stopped():
		_hold.start()


func _enter(next: State) -> void:
	state = next
	_caption.text = CAPTIONS[state]
	_hold.stop()
	# With the intruder's view closed to it, the only places left are at the sides and behind.
	navigator.settings.area_costs = {&"view": INF} if state == State.FLANK else {}
	if state == State.PATROL:
		# With no target, a navigator goes on with its patrol.
		navigator.place_query = null
		navigator.stop()
	else:
		navigator.place_query = cover if state == State.COVER else flank
		navigator.target_node = intruder


func _on_hold_timeout() -> void:
	_enter(State.FLANK if state == State.COVER else State.COVER)
