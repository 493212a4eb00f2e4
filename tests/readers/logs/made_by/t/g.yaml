group: add
task: [add_choice, add_free]
