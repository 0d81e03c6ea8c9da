# For the topology's configuration.
topology.scheduler.strategy: org.apache.storm.scheduler.resource.strategies.scheduling.GenericResourceAwareStrategy

# For the storm.yaml of each node. Nimbus must use the ResourceAwareScheduler.
supervisors:
  "na":
    supervisor.resources.map: { "na": 1000000.0 }
  "nb":
    supervisor.resources.map: { "nb": 1000000.0 }
  "nc":
    supervisor.resources.map: { "nc": 1000000.0 }

# For each spout or bolt: its parallelism hint, and the argument of addResources.
components:
  "1":
    parallelism: 1
    topology.component.resources.map: { "nc": 1.0 }
  "1@na":
    parallelism: 1
    topology.component.resources.map: { "na": 1.0 }
  "7":
    parallelism: 1
    topology.component.resources.map: { "na": 1.0 }
  "2":
    parallelism: 1
    topology.component.resources.map: { "nc": 1.0 }
  "3":
    parallelism: 1
    topology.component.resources.map: { "nc": 1.0 }
  "4":
    parallelism: 1
    topology.component.resources.map: { "nc": 1.0 }
  "5":
    parallelism: 1
    topology.component.resources.map: { "nb": 1.0 }
  "6":
    parallelism: 1
    topology.component.resources.map: { "nb": 1.0 }
  "8":
    parallelism: 1
    topology.component.resources.map: { "nb": 1.0 }
  "9":
    parallelism: 1
    topology.component.resources.map: { "nb": 1.0 }
  "10":
    parallelism: 1
    topology.component.resources.map: { "na": 1.0 }
  "11'":
    parallelism: 1
    topology.component.resources.map: { "na": 1.0 }
  "11":
    parallelism: 1
    topology.component.resources.map: { "nc": 1.0 }
  "12":
    parallelism: 1
    topology.component.resources.map: { "nc": 1.0 }
