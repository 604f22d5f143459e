const TABLE = `+1 👍 -1 👎 alarm_clock ⏰ arrow_down ⬇️ arrow_forward ▶️ arrow_right ➡️ arrow_up ⬆️
arrows_counterclockwise 🔄 ballot_box_with_check ☑️ bar_chart 📊 bell 🔔 black_circle ⚫ black_square_for_stop ⏹️
book 📖 books 📚 boom 💥 brain 🧠 bug 🐛 bulb 💡 bust_in_silhouette 👤 busts_in_silhouette 👥 calendar 📆
chart_with_downwards_trend 📉 chart_with_upwards_trend 📈 clipboard 📋 clock1 🕐 clock3 🕒 closed_lock_with_key 🔐
construction 🚧 dollar 💵 double_vertical_bar ⏸️ electric_plug 🔌 envelope ✉️ exclamation ❗ eyes 👀 file_folder 📁
fire 🔥 gear ⚙️ globe_with_meridians 🌐 grey_question ❔ hammer_and_wrench 🛠️ hand ✋ heart ❤️ heavy_check_mark ✔️
heavy_multiplication_x ✖️ hourglass ⌛ hourglass_flowing_sand ⏳ house 🏠 inbox_tray 📥 information_source ℹ️ key 🔑
large_blue_circle 🔵 large_green_circle 🟢 large_orange_circle 🟠 large_yellow_circle 🟡
leftwards_arrow_with_hook ↩️ link 🔗 lock 🔒 loudspeaker 📢 mag 🔍 mega 📣 memo 📝 moneybag 💰 no_bell 🔕 no_entry ⛔
no_entry_sign 🚫 octagonal_sign 🛑 ok_hand 👌 package 📦 page_facing_up 📄 pager 📟 paperclip 📎 pencil 📝 pencil2 ✏️
point_right 👉 pray 🙏 pushpin 📌 question ❓ raised_hand ✋ raised_hands 🙌 red_circle 🔴 repeat 🔁 rewind ⏪
robot_face 🤖 rocket 🚀 rotating_light 🚨 scissors ✂️ scroll 📜
see_no_evil 🙈 shield 🛡️ slightly_smiling_face 🙂 smile 😄 sparkles ✨
speech_balloon 💬 star ⭐ stopwatch ⏱️ tada 🎉 thinking_face 🤔 thought_balloon 💭 thumbsdown 👎 thumbsup 👍
ticket 🎫 timer_clock ⏲️ unlock 🔓 warning ⚠️ wastebasket 🗑️ wave 👋 white_check_mark ✅ white_circle ⚪ wrench 🔧
writing_hand ✍️ x ❌ zap ⚡ zzz 💤`;

const EMOJI = new Map(Array.from(TABLE.matchAll(/(\S+)\s(\S+)/g), ([, name, emoji]) => [name, emoji]));

/**
 * Replaces the shortcodes in common use. Others stay as they are written.
 * @param {string} text
 */
export const emojify = (text) => text.replace(/:([\w+-]+):/g, (code, name) => EMOJI.get(name) ?? code);
