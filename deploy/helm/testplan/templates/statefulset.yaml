{{- if and (gt (int .Values.replicas) 1) (not .Values.database.existingSecret) }}
{{- fail "several replicas cannot share SQLite: set database.existingSecret to a Secret with a Postgres URL, or replicas to 1" }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "testplan.name" . }}
  labels: {{- include "testplan.labels" . | nindent 4 }}
spec:
  serviceName: {{ include "testplan.name" . }}
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "testplan.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "testplan.labels" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # Service links would set TESTPLAN_* variables of their own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      imagePullSecrets: {{- toYaml .Values.imagePullSecrets | nindent 8 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: testplan
          image: {{ printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          envFrom:
            - secretRef:
                name: {{ required "existingSecret must name the Secret with the App's credentials" .Values.existingSecret | quote }}
          env:
            - {name: TESTPLAN_DATA_DIR, value: /data}
            {{- with .Values.database.existingSecret }}
            - name: TESTPLAN_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: {{ quote $.Values.database.key }}}
            {{- end }}
            {{- range $name, $value := .Values.env }}
            {{- /* A large YAML number would otherwise be printed as 1e+07. */}}
            - {name: {{ quote $name }}, value: {{ ternary (toJson $value) $value (kindIs "float64" $value) | quote }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.volume.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.volume.size }}}
