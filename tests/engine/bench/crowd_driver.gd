extends Node
## Steers a whole crowd, and times single calls.
##
## Godot's side runs this same source with the agents' class replaced, so both have typed calls.

enum Call { NONE, GETTER, IS_FINISHED, NEXT_POSITION }

const SPEED := 5.0
const STEP := 1.0 / 60.0

var avoids := false

var _agents: Array[Navigator3D] = []
var _bodies: Array[Node3D] = []


func _physics_process(_delta: float) -> void:
	for index in _agents.size():
		var agent := _agents[index]
		if agent.is_navigation_finished():
			continue
		var body := _bodies[index]
		var velocity := body.position.direction_to(agent.get_next_path_position()) * SPEED
		if avoids:
			agent.velocity = velocity
		else:
			body.position += velocity * STEP


func add(agent: Navigator3D, body: Node3D) -> void:
	_agents.append(agent)
	_bodies.append(body)
	if avoids:
		agent.velocity_computed.connect(_move.bind(body))


## The nanoseconds for one call on each agent, or for as many on one, with the loop's own cost.
func time_call(kind: Call, on_one_agent: bool) -> float:
	var agents := _agents
	if on_one_agent:
		agents = _agents.duplicate()
		agents.fill(_agents[0])
	var speed: float
	var is_finished: bool
	var next: Vector3
	var began := Time.get_ticks_usec()
	match kind:
		Call.NONE:
			for agent in agents:
				pass
		Call.GETTER:
			for agent in agents:
				speed = agent.max_speed
		Call.IS_FINISHED:
			for agent in agents:
				is_finished = agent.is_navigation_finished()
		Call.NEXT_POSITION:
			for agent in agents:
				next = agent.get_next_path_position()
	return (Time.get_ticks_usec() - began) * 1000.0 / agents.size()


func _move(safe_velocity: Vector3, body: Node3D) -> void:
	body.position += safe_velocity * STEP
