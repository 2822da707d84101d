# Each pod runs one shard against a RabbitMQ of its own. The image is yours: it holds your service with its
# relcheck.yaml in the working folder, Node.js, RabbitMQ, and relcheck installed from its tarball.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: relcheck-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 5Gi }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: relcheck-drills
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  activeDeadlineSeconds: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: drill
          image: registry.example.com/your-service-with-relcheck:1
          env:
            - { name: DRILLS, value: all }
            - { name: SHARDS, value: '4' } # The same as completions.
            - { name: RESULTS, value: /results }
          command: [sh, -c]
          args:
            - |
              part=$((JOB_COMPLETION_INDEX + 1))
              relcheck chaos "$DRILLS" --shard "$part/$SHARDS" --out "$RESULTS/shards/$part"
              # A verdict is no reason to try again. The report gives the verdict on the whole.
              case $? in 0 | 1 | 3) exit 0 ;; *) exit 4 ;; esac
          resources:
            requests: { cpu: '2', memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: relcheck-results }
