// The persona's facts, which `warm.sh` saves when a snapshot is made.

const files = require("./files");

const FILE = "C:\\Windows\\System32\\scrhost\\machine.json";
const CHASSIS_TYPES = { desktop: 3, low_profile: 4, mini_tower: 6, tower: 7, space_saving: 15, mini_pc: 35 };
const persona = JSON.parse(require("./encodings").decode(files.read(FILE), 65001)), isAmd = /^AMD/.test(persona.cpu.name);

["system", "board", "firmware", "cpu", "memory", "disk", "screen"].forEach(function (part) { exports[part] = persona[part]; });
exports.system.chassis = CHASSIS_TYPES[persona.system.chassis];
exports.system.uuid = persona.system.uuid.toUpperCase();
exports.firmware.date = persona.firmware.date.replace(/-/g, "") + "000000.000000+000";
exports.cpu.maker = isAmd ? "AuthenticAMD" : "GenuineIntel";
exports.cpu.megahertz = Math.round(1000 * (/([\d.]+)GHz/.exec(persona.cpu.name) || [0, 3.1])[1]);
exports.cpu.id = ((isAmd ? "178BFBFF008" : "BFEBFBFF000") + (persona.cpu.model >> 4).toString(16) + (isAmd ? "0F" : "06") +
  (persona.cpu.model & 15).toString(16) + persona.cpu.stepping.toString(16)).toUpperCase();
exports.disk.bytes = 1e9 * persona.disk.gigabytes;
exports.screen.adapter = isAmd ? "AMD Radeon(TM) Graphics" : "Intel(R) HD Graphics";
exports.memoryBytes = persona.memory.gib * Math.pow(2, 30);
exports.volumeSerial = exports.system.uuid.slice(-8);
exports.madeAt = files.find(FILE)[0].modified.getTime();
