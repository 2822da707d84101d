# Apply this once relcheck-drills has ended. It succeeds only if every shard is there and every drill passed.
apiVersion: batch/v1
kind: Job
metadata:
  name: relcheck-report
spec:
  backoffLimit: 0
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
        - name: report
          image: registry.example.com/your-service-with-relcheck:1
          env:
            - { name: RESULTS, value: /results }
          command: [sh, -c]
          args:
            - relcheck report "$RESULTS/shards" --html "$RESULTS/report.html" --junit "$RESULTS/junit.xml"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: relcheck-results }
