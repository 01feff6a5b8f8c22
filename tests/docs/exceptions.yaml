# What the manual shows and its tests cannot run as it stands. `starts` is a pattern for the start
# of a block or, under not_run, of one command.

# Excerpts of output, each with the commands that print it.
printed:
  - starts: 'error: web\.yaml:1: PlacementRequest shop/web: spec\.placement\.clusterAfinity'
    by: |
      cat > web.yaml <<EOF
      {apiVersion: placement/v1, kind: PlacementRequest, metadata: {namespace: shop, name: web},
       spec: {placement: {clusterAfinity: {}}}}
      EOF
      placement place --fleet samples/fleet -f web.yaml  # exits 2
  - starts: needs 50 replicas
    by: |
      sed 's/"replicas": 10/"replicas": 50/' samples/requests/web.json |
        placement place --fleet samples/fleet -f -  # exits 1
  - starts: '\{"time":'
    numbers_vary: true
    by: |
      placement serve &
      curl localhost:8471/v1/x  # exits 22

not_run:
  - starts: flowchart
    because: It is a diagram.
  - starts: 'scripts/(test|test-install|test-threads|lint|fuzz)\b|\.ci/run'
    because: They are CI, of which these tests are a part, or take longer than it.
  - starts: 'scripts/(demo|setup|configure|api-reference)\b|cmake --build'
    because: They would install packages, or change the build that is under test.
  - starts: 'bench/report '
    because: They take minutes. tests/bench runs each on a small fleet.
  - starts: 'cmake --install|cpack'
    because: scripts/test-install installs and packages, and uses the results.
  - starts: 'docker build'
    because: It needs a container runtime, and the network.
  - starts: 'kubectl '
    because: It is not among the tests' programs. What it prints is a case of tests/formats.
  - starts: '# yaml-language-server|\{"json\.schemas"'
    because: They are settings of an editor.
  - starts: '\{"kind":"ResourceBinding".*"theirs"'
    because: >
      It needs another scheduler's answer. tests/live/controller_test.cpp writes one, and checks
      the shadow's line.
