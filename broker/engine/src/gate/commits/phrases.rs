//! Finding phrases among words, in languages that put spaces between them and in those that do not.

use std::collections::HashMap;

use aquarium_protocols::selector::loose_name;
use unicode_normalization::UnicodeNormalization;

/// Each of these characters is read as the one after it: ё, and the traditional forms of the Chinese in `words.txt`.
const VARIANTS: &str = "\
    ёе丟丢並并佇伫佈布併并來来係系俱具倉仓個个側侧備备傳传價价儲储內内冊册刪删創创劃划動动務务匯汇區区協协參参問问\
    啟启喪丧單单嗎吗噹当嚮向圍围圖图團团執执報报場场塊块壞坏夠够寫写寶宝將将尋寻對对導导層层帳帐帶带幀帧幫帮庫库廠厂\
    廢废弔吊張张強强彙汇後后徑径從从復复徹彻愛爱態态憑凭憶忆應应戶户拋抛捨舍捲卷換换搆构擇择據据敗败數数斷断於于時时\
    暫暂曆历書书會会條条棄弃構构標标樣样機机檔档檢检檯台欄栏權权歷历歸归殘残殺杀毀毁沒没淨净準准滅灭滾滚濛蒙濾滤為为\
    無无熱热燈灯燬毁狀状現现產产畢毕畫画異异當当發发監监盤盘瞭了矇蒙確确碼码禦御稱称筆笔箇个箋笺節节範范篩筛簍篓簽签\
    籤签糰团紀纪約约紅红紙纸級级細细終终絃弦組组結结絕绝絡络給给統统經经網网線线編编緩缓緻致縮缩總总繫系繳缴繼继續续\
    義义聯联聲声脩修腳脚臺台舉举舊旧蒐搜蓋盖處处號号裝装製制複复見见視视覽览訂订計计訊讯記记訪访設设許许註注証证評评\
    詞词詢询試试話话該该詳详誌志認认誤误說说請请論论證证譜谱譟噪議议變变讚赞貨货買买費费貼贴資资賬账購购贈赠贊赞跤交\
    車车軌轨軸轴較较載载輓挽輔辅輪轮輯辑轉转辦办辭辞迴回這这連连週周進进運运過过達达遞递遠远遲迟選选遺遗還还邊边郵邮\
    釋释針针釦扣鈕钮銀银銷销錄录錨锚錯错錶表鍵键鍾钟鏈链鐘钟鑰钥閉闭開开間间閤合閱阅闆板關关陰阴隊队階阶隨随隱隐離离\
    靈灵靜静頁页頂顶項项須须預预頭头頻频題题額额顏颜類类顯显颱台餘余驅驱驗验髮发鬚须鬧闹麴曲麵面點点齣出";

fn plain(c: char) -> char {
    let variant = if c == 'ё' || stands_alone(c) { VARIANTS.split_once(c) } else { None };
    variant.filter(|it| it.0.chars().count().is_multiple_of(2)).and_then(|it| it.1.chars().next()).unwrap_or(c)
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
fn stands_alone(c: char) -> bool {
    c >= '\u{2e80}' && !('\u{ac00}'..='\u{d7af}').contains(&c)
}

/// In lower case, and with no mnemonic's mark.
pub fn words_of(text: &str) -> Vec<String> {
    // Invisible characters can sit inside a word.
    let visible = loose_name(text).replace(['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'], "");
    let spaced: String =
        visible.nfkc().map(plain).flat_map(|c| if stands_alone(c) { vec![' ', c, ' '] } else { vec![c] }).collect();
    spaced.split(|c: char| !c.is_alphanumeric() && c != '*').filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Each is whole words. One that ends in `*` is the start of a word, and `*` alone is any word.
pub struct Phrases {
    by_initial: HashMap<Option<char>, Vec<Vec<String>>>,
}

fn is_like(pattern: &str, word: &str) -> bool {
    let word = word.trim_matches('*');
    pattern.strip_suffix('*').map_or(word == pattern, |start| word.starts_with(start))
}

impl Phrases {
    pub fn new<'a>(phrases: impl Iterator<Item = &'a str>) -> Self {
        let mut by_initial: HashMap<_, Vec<_>> = HashMap::new();
        for phrase in phrases.map(words_of).filter(|phrase| !phrase.is_empty()) {
            by_initial.entry(phrase[0].chars().next()).or_default().push(phrase);
        }
        Self { by_initial }
    }

    /// The words after the longest phrase that `words` start with.
    fn after<'w>(&self, words: &'w [String]) -> Option<&'w [String]> {
        let fits = |it: &&Vec<String>| words.len() >= it.len() && it.iter().zip(words).all(|(a, b)| is_like(a, b));
        let initials = [words.first()?.trim_matches('*').chars().next(), Some('*')];
        let candidates = initials.iter().filter_map(|it| self.by_initial.get(it)).flatten();
        Some(&words[candidates.filter(fits).map(Vec::len).max()?..])
    }

    pub fn start(&self, words: &[String]) -> bool {
        self.after(words).is_some()
    }

    pub fn are_all(&self, words: &[String]) -> bool {
        self.after(words).is_some_and(<[String]>::is_empty)
    }

    /// The words after each place where one of these stands.
    pub fn each_after<'w>(&self, words: &'w [String]) -> impl Iterator<Item = &'w [String]> {
        (0..words.len()).filter_map(|start| self.after(&words[start..]))
    }

    pub fn are_in(&self, words: &[String]) -> bool {
        self.each_after(words).next().is_some()
    }

    /// `words` without these phrases.
    pub fn taken_from(&self, mut words: &[String]) -> Vec<String> {
        let mut left = Vec::new();
        while let Some((first, rest)) = words.split_first() {
            let after = self.after(words);
            left.extend(after.is_none().then(|| first.clone()));
            words = after.unwrap_or(rest);
        }
        left
    }
}
