# Prints the table of ratios from benches/targets.tsv and criterion's JSON files, given in that order.
# A ratio is the median time of the fastest listed peer's fastest case, over Filbert's.
#
# With `unusual` set, every target above 1 becomes 1. With `tracking` set, Bevy is the only rival
# wherever it is listed, since the others record no changes.

BEGIN { FS = "\t" }

FILENAME ~ /\.tsv$/ {
    if (FNR > 1) {
        order[++rows] = $1
        rivals[$1] = tracking && $2 ~ /bevy/ ? "bevy" : $2
        target[$1] = unusual && $3 > 1 ? 1 : $3
    }
    next
}

{
    # .../WORKLOAD/CASE/new/FILE.json
    depth = split(FILENAME, path, "/")
    workload = path[depth - 3]; name = path[depth - 2]
    if (!(workload in rivals)) { order[++rows] = workload; rivals[workload] = "rayon" }
    if (match($0, /"Elements":[0-9]+/)) items[workload] = substr($0, RSTART + 11, RLENGTH - 11)
    if (sub(/.*"median":[{]"confidence_interval":[{][^}]*[}],"point_estimate":/, "")) record($0 + 0)
}

function record(time,    peers, i) {
    if (name == "filbert") ours[workload] = time
    for (i = split(rivals[workload], peers, ","); i > 0; i--) {
        if (name != peers[i] && index(name, peers[i] "_") != 1) continue
        if (!(workload in best) || time < best[workload]) { best[workload] = time; winner[workload] = name }
    }
}

function per_item(times, workload,    time) {
    if (!(workload in times)) return "-"
    time = times[workload] / (workload in items ? items[workload] : 1)
    return sprintf(time >= 100 ? "%.0f" : "%.3g", time)
}

END {
    layout = "| %-18s | %10s | %-16s | %9s | %7s | %6s | %-7s |\n"
    printf layout, "Workload", "Filbert ns", "Fastest peer", "Peer ns", "Ratio", "Target", "Reached"
    print "|--------------------|-----------:|------------------|----------:|--------:|-------:|---------|"
    for (row = 1; row <= rows; row++) {
        workload = order[row]
        if (!(workload in ours) && !(workload in best)) continue
        ratio = reached = "-"
        if ((workload in ours) && (workload in best)) {
            ratio = sprintf("%.2f", best[workload] / ours[workload])
            if (workload in target) reached = best[workload] >= ours[workload] * target[workload] ? "yes" : "NO"
        }
        printf layout, workload, per_item(ours, workload), (workload in winner ? winner[workload] : "-"),
            per_item(best, workload), ratio, (workload in target ? target[workload] : "-"), reached
    }
}
